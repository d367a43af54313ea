//! A layer's thread: it drives one simulation, and serves its players' sockets.

mod event_loop;
mod host;
mod line;
mod outside;
mod pace;
mod ready;
mod searches;
mod session;
mod sockets;
mod tasks;
mod thread;
mod trip;
mod updates;

#[cfg(test)]
pub(crate) use thread::live;
pub(crate) use thread::on_own_thread;
