//! Private NATS servers on loopback. They need Debian's `nats-server`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// One server, or a cluster of them, with JetStream. They are killed when this is dropped.
pub struct Nats {
    servers: Vec<Server>,
    folder: TempDir,
}

struct Server {
    port: u16,
    arguments: Vec<String>,
    child: Option<Child>,
}

impl Nats {
    /// `more` are further flags for each.
    pub fn start(count: usize, more: &[&str]) -> Self {
        let listeners: Vec<_> =
            (0..2 * count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let ports: Vec<_> =
            listeners.into_iter().map(|listener| listener.local_addr().unwrap().port()).collect();
        let (ports, route_ports) = ports.split_at(count);
        let routes: Vec<_> =
            route_ports.iter().map(|port| format!("nats://127.0.0.1:{port}")).collect();
        let servers = ports.iter().zip(&routes).enumerate().map(|(index, (&port, route))| {
            let mut flags = format!(
                "--jetstream --addr 127.0.0.1 --port {port} --name n{index} --store_dir n{index}"
            );
            if count > 1 {
                flags += &format!(
                    " --cluster_name test --cluster {route} --routes {}",
                    routes.join(",")
                );
            }
            let arguments =
                flags.split(' ').chain(more.iter().copied()).map(String::from).collect();
            Server { port, arguments, child: None }
        });
        let mut nats = Self { servers: servers.collect(), folder: TempDir::new().unwrap() };
        (0..count).for_each(|index| nats.restart(index));
        nats
    }

    /// What `--cluster` takes.
    pub fn url(&self) -> String {
        let urls: Vec<_> =
            self.servers.iter().map(|server| format!("nats://127.0.0.1:{}", server.port)).collect();
        urls.join(",")
    }

    /// `kill -9`.
    pub fn kill(&mut self, index: usize) {
        if let Some(mut child) = self.servers[index].child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }

    /// Starts a server that is not running, on its old port, and waits until it takes clients.
    pub fn restart(&mut self, index: usize) {
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new("nats-server");
        command.env("PATH", path).current_dir(&self.folder).args(&self.servers[index].arguments);
        let mut child = command.stderr(Stdio::piped()).spawn().expect("is nats-server installed?");
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        self.servers[index].child = Some(child);
        assert!(log.any(|line| line.contains("Server is ready")), "nats-server did not start");
        std::thread::spawn(move || log.for_each(drop));
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        (0..self.servers.len()).for_each(|index| self.kill(index));
    }
}
