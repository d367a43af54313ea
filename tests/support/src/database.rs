//! An empty database for each test, on a private server that ends with the test process.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use tempfile::TempDir;

/// A kind of database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// A file.
    Sqlite,
    /// Needs Debian's `mariadb-server`.
    Mariadb,
    /// Needs Debian's `postgresql`.
    Postgres,
}

/// An empty database.
pub struct Database {
    /// Its kind.
    pub backend: Backend,
    /// What `--database` takes.
    pub url: String,
    /// Its server, unless it is a file.
    pub address: Option<SocketAddr>,
    _folder: Option<TempDir>,
    _own_server: Option<Instance>,
}

static MARIADB: LazyLock<Mutex<Instance>> = LazyLock::new(|| Instance::start("mariadb").into());
static POSTGRES: LazyLock<Mutex<Instance>> = LazyLock::new(|| Instance::start("postgres").into());

impl Database {
    /// Starts the backend's server if this is its first database.
    pub fn new(backend: Backend) -> Self {
        let instance = match backend {
            Backend::Sqlite => {
                let folder = TempDir::new().unwrap();
                let url = format!("sqlite://{}/world.db", folder.path().display());
                return Self {
                    backend,
                    url,
                    address: None,
                    _folder: Some(folder),
                    _own_server: None,
                };
            }
            Backend::Mariadb => &MARIADB,
            Backend::Postgres => &POSTGRES,
        };
        Self::on(backend, &mut instance.lock().unwrap())
    }

    /// On a server that no other test uses, so that its global settings can be changed.
    pub fn alone(backend: Backend) -> Self {
        let mut instance = match backend {
            Backend::Sqlite => return Self::new(backend),
            Backend::Mariadb => Instance::start("mariadb"),
            Backend::Postgres => Instance::start("postgres"),
        };
        let database = Self::on(backend, &mut instance);
        Self { _own_server: Some(instance), ..database }
    }

    fn on(backend: Backend, instance: &mut Instance) -> Self {
        let name = instance.create_database();
        let url = format!("{}://zoneline@{}/{name}", instance.scheme, instance.address);
        Self { backend, url, address: Some(instance.address), _folder: None, _own_server: None }
    }
}

/// The script stops its server when this process, however it ends, lets go of the pipe.
struct Instance {
    scheme: &'static str,
    address: SocketAddr,
    script: Child,
    output: BufReader<ChildStdout>,
    databases: u32,
}

impl Instance {
    fn start(scheme: &'static str) -> Self {
        // Another socket may take the port before the server has it.
        let started = (0..3).find_map(|_| {
            let address = crate::free_address();
            let mut command = Command::new("sh");
            command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/private-database.sh"));
            command
                .args([scheme, &address.port().to_string()])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped());
            let mut script = command.spawn().unwrap();
            let output = BufReader::new(script.stdout.take().unwrap());
            let mut instance = Self { scheme, address, script, output, databases: 0 };
            (instance.read_line() == "ready").then_some(instance)
        });
        started.unwrap_or_else(|| panic!("cannot start {scheme}; is its server installed?"))
    }

    fn create_database(&mut self) -> String {
        self.databases += 1;
        let name = format!("world{}", self.databases);
        writeln!(self.script.stdin.as_ref().unwrap(), "{name}").unwrap();
        assert_eq!(self.read_line(), name);
        name
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim().to_owned()
    }
}
