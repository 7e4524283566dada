//! A server on loopback that misbehaves on request.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::timeout;

/// A port that refuses connections until it [listens](listen_with_full_backlog).
pub fn bind_port() -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)))?;
    Ok(socket)
}

/// A listener that answers no further connection attempt until it accepts one, and the connections
/// that fill its backlog.
pub async fn listen_with_full_backlog(
    socket: TcpSocket,
) -> io::Result<(TcpListener, Vec<TcpStream>)> {
    let (listener, mut fillers) = (socket.listen(1)?, Vec::new());
    let address = listener.local_addr()?;
    while let Ok(Ok(filler)) = timeout(Duration::from_millis(20), TcpStream::connect(address)).await
    {
        fillers.push(filler);
    }
    Ok((listener, fillers))
}

/// Answers each request in upper case. `close` ends the connection, and `hang` leaves it silent.
pub async fn serve(listener: TcpListener) -> io::Result<()> {
    loop {
        tokio::spawn(serve_connection(listener.accept().await?.0));
    }
}

async fn serve_connection(mut socket: TcpStream) -> io::Result<()> {
    let (reader, mut writer) = socket.split();
    let (mut lines, mut is_silent) = (BufReader::new(reader).lines(), false);
    while let Some(line) = lines.next_line().await? {
        is_silent |= line == "hang";
        let reply = match line.as_str() {
            _ if is_silent => continue,
            "close" => break,
            "HELLO" => "WELCOME".into(),
            "PING" => "PONG".into(),
            request => request.to_uppercase(),
        };
        writer.write_all(format!("{reply}\n").as_bytes()).await?;
    }
    Ok(())
}
