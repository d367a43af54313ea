//! A TCP socket that can change thread.
//!
//! A tokio stream stays tied to the reactor that first registered it, and stalls when that thread
//! does. So it travels parked, as a plain socket, and registers wherever it is next polled.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

pub(super) enum Socket {
    Live(TcpStream),
    Parked(std::net::TcpStream),
    /// Parking or registering failed.
    Lost,
}

impl Socket {
    pub(super) fn park(&mut self) {
        *self = match std::mem::replace(self, Self::Lost) {
            Self::Live(stream) => stream.into_std().map_or(Self::Lost, Self::Parked),
            other => other,
        };
    }

    fn live(&mut self) -> io::Result<Pin<&mut TcpStream>> {
        if !matches!(self, Self::Live(_))
            && let Self::Parked(stream) = std::mem::replace(self, Self::Lost)
        {
            *self = Self::Live(TcpStream::from_std(stream)?);
        }
        match self {
            Self::Live(stream) => Ok(Pin::new(stream)),
            _ => Err(io::ErrorKind::NotConnected.into()),
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.get_mut().live()?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.get_mut().live()?.poll_write(context, bytes)
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().live()?.poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().live()?.poll_shutdown(context)
    }
}
