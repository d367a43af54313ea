//! Debian's HAProxy and PgBouncer, on loopback.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};

use tempfile::NamedTempFile;

/// On loopback. Nothing listened there a moment ago.
pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// It is killed when this is dropped.
pub struct Daemon {
    /// Where it listens.
    pub address: SocketAddr,
    child: Child,
    _configuration: NamedTempFile,
}

impl Daemon {
    /// `rules` are the lines of its one `listen` section, but for `bind`.
    pub async fn haproxy(rules: &str) -> Self {
        let address = free_address();
        let timeouts = "timeout connect 60s\ntimeout client 60s\ntimeout server 60s";
        let text =
            format!("global\nmaxconn 100\nlisten door\nbind {address}\n{timeouts}\n{rules}\n");
        Self::start("haproxy", &["-db", "-f"], &text, address).await
    }

    /// Pools by transaction, over fewer connections than one server opens.
    pub async fn pgbouncer(target: SocketAddr) -> Self {
        let address = free_address();
        let text = format!(
            "[databases]\n* = host=127.0.0.1 port={} user=zoneline\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\nauth_type = any\n\
             pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n",
            target.port(),
            address.port()
        );
        // It refuses to run as root.
        let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
        let flags = if is_root { &["--quiet", "--user=nobody"][..] } else { &["--quiet"] };
        Self::start("pgbouncer", flags, &text, address).await
    }

    async fn start(program: &str, flags: &[&str], text: &str, address: SocketAddr) -> Self {
        let configuration = NamedTempFile::new().unwrap();
        std::fs::write(&configuration, text).unwrap();
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
        let child =
            Command::new(program).env("PATH", path).args(flags).arg(configuration.path()).spawn();
        let child = child.unwrap_or_else(|error| panic!("is {program} installed? {error}"));
        let mut daemon = Self { address, child, _configuration: configuration };
        crate::eventually("it listens", async || {
            assert!(daemon.child.try_wait().unwrap().is_none(), "{program} has ended");
            TcpStream::connect(address).is_ok()
        })
        .await;
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
