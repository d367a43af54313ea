//! A TCP socket that can change thread, with or without TLS on top.
//!
//! A tokio stream stays tied to the reactor that first registered it, and stalls when that thread
//! does. So it travels parked, as a plain socket, and registers wherever it is next polled.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

pub(crate) enum Socket {
    Live(TcpStream),
    Parked(std::net::TcpStream),
    /// Parking or registering failed.
    Lost,
}

impl Socket {
    fn park(&mut self) {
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

pub(crate) enum Stream {
    Clear(Socket),
    Tls(Box<TlsStream<Socket>>),
    /// For the simulation and for fuzzing.
    #[cfg(any(test, feature = "internals"))]
    Memory(tokio::io::DuplexStream),
}

impl Stream {
    pub(crate) fn clear(stream: TcpStream) -> Self {
        Self::Clear(Socket::Live(stream))
    }

    pub(crate) async fn encrypted(stream: TcpStream, tls: &TlsAcceptor) -> io::Result<Self> {
        Ok(Self::Tls(Box::new(tls.accept(Socket::Live(stream)).await?)))
    }

    pub(super) fn round_trip(&self) -> Option<Duration> {
        let socket = match self {
            Self::Clear(socket) => socket,
            Self::Tls(stream) => stream.get_ref().0,
            #[cfg(any(test, feature = "internals"))]
            Self::Memory(_) => return None,
        };
        let Socket::Live(stream) = socket else { return None };
        super::round_trip::of(stream)
    }

    pub(super) fn park(&mut self) {
        match self {
            Self::Clear(socket) => socket.park(),
            Self::Tls(stream) => stream.get_mut().0.park(),
            #[cfg(any(test, feature = "internals"))]
            Self::Memory(_) => {}
        }
    }
}

macro_rules! on_either {
    ($stream:expr, $method:ident($($argument:expr),*)) => {
        match $stream.get_mut() {
            Stream::Clear(socket) => Pin::new(socket).$method($($argument),*),
            Stream::Tls(stream) => Pin::new(&mut **stream).$method($($argument),*),
            #[cfg(any(test, feature = "internals"))]
            Stream::Memory(pipe) => Pin::new(pipe).$method($($argument),*),
        }
    };
}

impl AsyncRead for Stream {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        on_either!(self, poll_read(context, buffer))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        on_either!(self, poll_write(context, bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        on_either!(self, poll_flush(context))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        on_either!(self, poll_shutdown(context))
    }
}
