//! The agent and the hook bodies that all contenders share.

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Agent {
    pub x: f32,
    pub v: f32,
    pub hp: i32,
    pub stamina: i32,
    pub timer: i32,
    pub alert: i32,
    pub rng: u32,
    pub score: u32,
}

pub const ALIVE: u32 = 0;
pub const PATROL: u32 = 1;
pub const IDLE: u32 = 2;
pub const WALK: u32 = 3;
pub const COMBAT: u32 = 4;
pub const CHASE: u32 = 5;
pub const ATTACK: u32 = 6;
pub const WINDUP: u32 = 7;
pub const STRIKE: u32 = 8;
pub const RECOVER: u32 = 9;
pub const FLEE: u32 = 10;
pub const DEAD: u32 = 11;

impl Agent {
    pub fn new(index: usize) -> Self {
        let mut agent =
            Self { rng: (index as u32).wrapping_mul(2_654_435_761) | 1, ..Self::default() };
        agent.roll(1);
        agent
    }

    #[inline]
    pub fn roll(&mut self, n: u32) -> i32 {
        self.rng ^= self.rng << 13;
        self.rng ^= self.rng >> 17;
        self.rng ^= self.rng << 5;
        ((u64::from(self.rng) * u64::from(n)) >> 32) as i32
    }

    #[inline]
    pub fn enter<const STATE: u32>(&mut self) {
        match STATE {
            ALIVE => self.hp = 1000,
            PATROL | COMBAT => self.alert = 100 + self.roll(300),
            IDLE => self.timer = 20 + self.roll(60),
            WALK => (self.timer, self.v) = (20 + self.roll(60), 0.5),
            CHASE => (self.timer, self.v) = (10 + self.roll(50), 1.5),
            ATTACK => self.v = 0.0,
            WINDUP => self.timer = 10 + self.roll(20),
            STRIKE => {
                self.timer = 5 + self.roll(10);
                self.hp -= self.roll(200);
            }
            RECOVER => self.timer = 10 + self.roll(30),
            FLEE => (self.timer, self.v) = (30 + self.roll(60), -2.0),
            _ => self.timer = 30 + self.roll(60),
        }
    }

    #[inline]
    pub fn update<const STATE: u32>(&mut self) {
        match STATE {
            ALIVE => self.stamina = self.stamina.wrapping_add(1),
            PATROL | COMBAT => self.alert -= 1,
            ATTACK => self.stamina = self.stamina.wrapping_sub(1),
            _ => self.timer -= 1,
        }
        match STATE {
            WALK => self.x += self.v,
            CHASE => (self.x, self.stamina) = (self.x + self.v, self.stamina.wrapping_sub(2)),
            WINDUP => self.x -= 0.125,
            STRIKE => self.score = self.score.wrapping_add(3),
            RECOVER => self.stamina = self.stamina.wrapping_add(3),
            FLEE => (self.x, self.hp) = (self.x + self.v, self.hp + 1),
            _ => {}
        }
    }

    #[inline]
    pub fn exit<const STATE: u32>(&mut self) {
        self.score = self.score.wrapping_mul(31).wrapping_add(STATE);
    }

    /// Whether the state's condition holds. A leaf's timer runs out at `LIMIT`.
    #[inline]
    pub fn leaves<const STATE: u32, const LIMIT: i32>(&self) -> bool {
        match STATE {
            ALIVE => self.hp <= 0,
            PATROL | COMBAT => self.alert <= 0,
            _ => self.timer <= LIMIT,
        }
    }
}

pub fn checksum<'a>(agents: impl IntoIterator<Item = &'a Agent>) -> u32 {
    agents.into_iter().fold(0, |sum, agent| sum.wrapping_add(agent.score))
}
