//! A client that reconnects by itself, and defers requests until it is online.

use std::{collections::VecDeque, error::Error, io::Write, net, time::Duration};

use hfsm_core::{Chart, Life, Own, Statechart, Step};
use hfsm_tokio::{Task, TaskSender, Tasks};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::{net::TcpStream, sync::oneshot};

const TIMEOUT: Duration = Duration::from_millis(400);

#[derive(Debug)]
pub enum Event {
    Request(String, oneshot::Sender<String>),
    Connected(TcpStream),
    Line(String),
    Lost(Box<dyn Error + Send + Sync>),
}

impl<T: Error + Send + Sync + 'static> From<T> for Event {
    fn from(error: T) -> Self {
        Self::Lost(error.into())
    }
}

pub struct Client {
    pub address: net::SocketAddr,
    pub tasks: Tasks<Event>,
    pub attempt_count: u32,
    pub replies: VecDeque<oneshot::Sender<String>>,
}

#[derive(Chart, Clone, Copy, PartialEq, Debug)]
#[chart(context = Own<Client, Event>, rule = Statechart)]
#[chart(defer(Event::Request(..)), on_event(Event::Lost(_), Backoff))]
pub enum Connection {
    #[state(data(Task, connect), on_event(Event::Connected(_), Open), after(TIMEOUT, Backoff))]
    Connecting,
    #[state(after_with(|client, _| TIMEOUT / 16 * (1 << client.attempt_count.min(8)), Connecting))]
    Backoff,
    #[state(data((net::TcpStream, Task), open), on(Life::Exit, |client, _| client.replies.clear()))]
    Open,
    #[state(parent = Open, on(Life::Enter, |_, step| write(step, "HELLO")), after(TIMEOUT, Backoff))]
    #[state(on_event(Event::Line(line), Online, guard = |_, _| line == "WELCOME"))]
    Handshake,
    #[state(parent = Open, on(Life::Enter, |client, _| client.attempt_count = 0))]
    #[state(every(Duration::from_millis(100), |_, step| write(step, "PING")))]
    #[state(on_event(Event::Request(text, reply), stay, take,
        action = |client, _| client.replies.push_back(reply), action = |_, step| write(step, &text)))]
    #[state(on_event(Event::Line(line), stay, take,
        action = |client, _| _ = client.replies.pop_front().map(|reply| reply.send(line))))]
    Online,
    #[state(parent = Online, after(TIMEOUT, Backoff))]
    #[state(on_event(Event::Line(line), Responsive, guard = |_, _| line == "PONG"))]
    Responsive,
}

fn connect(client: &mut Client, _: &mut Step<Event>) -> Result<Task, Event> {
    client.attempt_count += 1;
    let connection = TcpStream::connect(client.address);
    Ok(client.tasks.spawn(async { Ok(Event::Connected(connection.await?)) }))
}

fn open(client: &mut Client, step: &mut Step<Event>) -> Result<(net::TcpStream, Task), Event> {
    let Some(Event::Connected(socket)) = step.take_event() else { unreachable!() };
    let socket = socket.into_std()?;
    let mut lines = BufReader::new(TcpStream::from_std(socket.try_clone()?)?).lines();
    let read_lines = async move |events: TaskSender<Event>| {
        while let Some(line) = lines.next_line().await? {
            events.send(Event::Line(line)).await;
        }
        Err(Event::Lost("closed by the server".into()))
    };
    Ok((socket, client.tasks.spawn_with(read_lines, Event::from)))
}

fn write(step: &mut Step<Event>, line: &str) -> Result<(), Event> {
    let (socket, _): &mut (net::TcpStream, Task) = step.data_mut(Connection::Open).unwrap();
    Ok(writeln!(socket, "{line}")?)
}
