//! A client and its server on loopback. The server refuses connections, ignores them, serves, hangs up and
//! falls silent in turn, and the client recovers each time.

mod client;
mod server;

use std::collections::VecDeque;
use std::error::Error;
use std::time::Instant;

use client::{Client, Connection, Event};
use hfsm_core::{Change, Machine, OnChange};
use hfsm_tokio::{Handle, Runner};
use tokio::sync::oneshot;
use tokio::time::{Duration, sleep};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let (socket, start_time) = (server::bind_port()?, Instant::now());
    let address = socket.local_addr()?;
    let log_switches = OnChange::new(move |change| {
        if let Change::Switch { from, to } = change
            && from != to
        {
            println!("{:>6} ms  {from} -> {to}", start_time.elapsed().as_millis());
        }
    });
    let machine = Machine::new(Connection::chart()).observed_by(log_switches);
    let (client, runner) = Runner::new(machine).spawn(|tasks| Client {
        address,
        tasks,
        attempt_count: 0,
        replies: VecDeque::new(),
    });

    println!("The port is closed, and a request arrives early.");
    let early_reply = send_request(&client, "early").await?;
    sleep(Duration::from_millis(200)).await;

    println!("The server's backlog is full, so connecting times out.");
    let (listener, _fillers) = server::listen_with_full_backlog(socket).await?;
    client.wait_until(Connection::Connecting).await?;
    client.wait_until(Connection::Backoff).await?;

    println!("The server is up.");
    tokio::spawn(server::serve(listener));
    println!("The early request is answered: {}", early_reply.await?);

    for (request, description) in [("close", "hangs up"), ("hang", "stops answering heartbeats")] {
        println!("The server {description}.");
        send_request(&client, request)
            .await?
            .await
            .expect_err("the connection is lost before a reply");
        println!("A later request is answered: {}", send_request(&client, "again").await?.await?);
    }

    drop(client);
    runner.await??;
    Ok(())
}

async fn send_request(
    client: &Handle<Connection>,
    text: &str,
) -> Result<oneshot::Receiver<String>, Box<dyn Error>> {
    let (reply, receiver) = oneshot::channel();
    client.send(Event::Request(text.into(), reply)).await?;
    Ok(receiver)
}

#[test]
fn the_example_ends_by_itself() {
    main().unwrap();
}
