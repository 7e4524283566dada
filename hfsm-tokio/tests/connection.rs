//! The example's client against a real server on loopback.

#[path = "../examples/connection/client.rs"]
mod client;
#[path = "../examples/connection/server.rs"]
mod server;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use client::{Client, Connection, Event};
use hfsm_core::Machine;
use hfsm_tokio::{Handle, Runner};
use tokio::sync::oneshot;

fn spawn_client(address: SocketAddr) -> Handle<Connection> {
    let create_client =
        |tasks| Client { address, tasks, attempt_count: 0, replies: VecDeque::new() };
    Runner::new(Machine::new(Connection::chart())).spawn(create_client).0
}

fn spawn_client_and_server() -> Handle<Connection> {
    let socket = server::bind_port().unwrap();
    let client = spawn_client(socket.local_addr().unwrap());
    tokio::spawn(server::serve(socket.listen(8).unwrap()));
    client
}

async fn send_request(client: &Handle<Connection>, text: &str) -> oneshot::Receiver<String> {
    let (reply, receiver) = oneshot::channel();
    assert!(client.send(Event::Request(text.into(), reply)).await.unwrap());
    receiver
}

#[tokio::test]
async fn a_refused_connection_is_retried_and_early_requests_are_answered_in_order() {
    let socket = server::bind_port().unwrap();
    let client = spawn_client(socket.local_addr().unwrap());
    let replies = [send_request(&client, "one").await, send_request(&client, "two").await];
    client.wait_until(Connection::Backoff).await.unwrap();

    tokio::spawn(server::serve(socket.listen(8).unwrap()));
    for (reply, expected) in replies.into_iter().zip(["ONE", "TWO"]) {
        assert_eq!(reply.await.unwrap(), expected);
    }
}

#[tokio::test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "other systems may refuse a connection when the backlog is full"
)]
async fn a_connection_attempt_without_an_answer_times_out() {
    let (listener, _fillers) =
        server::listen_with_full_backlog(server::bind_port().unwrap()).await.unwrap();
    let start_time = Instant::now();
    spawn_client(listener.local_addr().unwrap()).wait_until(Connection::Backoff).await.unwrap();
    assert!(start_time.elapsed() >= Duration::from_millis(399));
}

#[tokio::test]
async fn a_dropped_connection_fails_the_open_request_and_is_made_again() {
    let client = spawn_client_and_server();
    assert!(send_request(&client, "close").await.await.is_err());
    assert_eq!(send_request(&client, "again").await.await.unwrap(), "AGAIN");
}

#[tokio::test]
async fn a_silent_peer_is_given_up_by_the_heartbeat() {
    let client = spawn_client_and_server();
    assert!(send_request(&client, "hang").await.await.is_err());
    assert_eq!(send_request(&client, "again").await.await.unwrap(), "AGAIN");
}

#[tokio::test]
async fn a_peer_that_never_completes_the_handshake_times_out() {
    let listener = server::bind_port().unwrap().listen(8).unwrap();
    let client = spawn_client(listener.local_addr().unwrap());
    client.wait_until(Connection::Handshake).await.unwrap();
    client.wait_until(Connection::Backoff).await.unwrap();
}
