//! Tells a database server that is not up yet from one that refuses us.
//!
//! The drivers give a failure to connect only as text, so this opens the server's protocol itself
//! and reads its first answer. It sends no credentials.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::server_url::{ServerUrl, Vendor};

const TIMEOUT: Duration = Duration::from_secs(3);
/// Where the distributions' builds of each driver look, when no host is named.
const MARIADB_SOCKETS: [&str; 3] =
    ["/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock"];
const POSTGRES_SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

enum Address {
    Tcp(String, u16),
    Socket(String),
}

/// Whether any server of the URL is ready to judge a login.
pub(super) fn is_up(url: &ServerUrl) -> bool {
    let addresses = match url.vendor {
        Vendor::Mariadb => mariadb_addresses(url),
        Vendor::Postgres => postgres_addresses(url),
    };
    addresses.iter().any(|address| ask(address, url.vendor).unwrap_or(false))
}

fn mariadb_addresses(url: &ServerUrl) -> Vec<Address> {
    let socket = url.option("unix_socket").or_else(|| std::env::var("MYSQL_UNIX_PORT").ok());
    match (url.hosts.first(), socket) {
        (Some((host, port)), _) if !matches!(host.as_str(), "" | "localhost") => {
            vec![Address::Tcp(host.clone(), port.unwrap_or(3306))]
        }
        (_, Some(socket)) => vec![Address::Socket(socket)],
        _ => MARIADB_SOCKETS.map(|path| Address::Socket(path.into())).into(),
    }
}

fn postgres_addresses(url: &ServerUrl) -> Vec<Address> {
    let variable = |name| std::env::var(name).ok();
    let list = |text: String| text.split(',').map(String::from).collect::<Vec<_>>();
    let mut hosts: Vec<_> = url.hosts.iter().map(|(host, _)| host.clone()).collect();
    let default_hosts = variable("PGHOST").filter(|_| hosts == [""]);
    if let Some(named) = url.option("hostaddr").or(url.option("host")).or(default_hosts) {
        hosts = list(named);
    }
    let mut ports: Vec<_> = url.hosts.iter().map(|(_, port)| *port).collect();
    if let Some(named) = url.option("port").or(variable("PGPORT").filter(|_| ports == [None])) {
        ports = list(named).iter().map(|port| port.parse().ok()).collect();
    }
    let addresses = hosts.into_iter().zip(ports.into_iter().cycle()).map(|(host, port)| {
        let port = port.unwrap_or(5432);
        let socket = |folder: &str| Address::Socket(format!("{folder}/.s.PGSQL.{port}"));
        match host.chars().next() {
            None => POSTGRES_SOCKET_FOLDERS.map(socket).into(),
            Some('/') => vec![socket(&host)],
            Some(_) => vec![Address::Tcp(host, port)],
        }
    });
    addresses.flatten().collect()
}

fn ask(address: &Address, vendor: Vendor) -> io::Result<bool> {
    match address {
        Address::Tcp(host, port) => {
            let mut found = (host.as_str(), *port).to_socket_addrs()?;
            let stream = found.find_map(|found| TcpStream::connect_timeout(&found, TIMEOUT).ok());
            let stream = stream.ok_or(io::ErrorKind::NotConnected)?;
            stream.set_read_timeout(Some(TIMEOUT))?;
            is_ready(stream, vendor)
        }
        #[cfg(unix)]
        Address::Socket(path) => {
            let stream = std::os::unix::net::UnixStream::connect(path)?;
            stream.set_read_timeout(Some(TIMEOUT))?;
            is_ready(stream, vendor)
        }
        #[cfg(not(unix))]
        Address::Socket(path) => Ok(std::path::Path::new(path).exists()),
    }
}

fn is_ready(mut stream: impl Read + Write, vendor: Vendor) -> io::Result<bool> {
    match vendor {
        Vendor::Mariadb => {
            const ERROR_PACKET: u8 = 0xff;
            const FULL_OR_SHUTTING_DOWN: [u16; 2] = [1040, 1053];
            let mut start = [0; 7];
            stream.read_exact(&mut start)?;
            let [.., kind, low, high] = start;
            let code = u16::from_le_bytes([low, high]);
            Ok(kind != ERROR_PACKET || !FULL_OR_SHUTTING_DOWN.contains(&code))
        }
        Vendor::Postgres => {
            const STARTUP: &[u8] = b"\0\0\0\x1d\0\x03\0\0user\0zoneline_probe\0\0";
            const STARTING_OR_FULL: [&[u8]; 2] = [b"C57P03", b"C53300"];
            stream.write_all(STARTUP)?;
            let mut start = [0; 5];
            stream.read_exact(&mut start)?;
            let [kind, length @ ..] = start;
            let mut fields = Vec::new();
            if kind == b'E' {
                let length = u32::from_be_bytes(length).saturating_sub(4).min(4096);
                stream.take(length.into()).read_to_end(&mut fields)?;
            }
            Ok(!fields.split(|&byte| byte == 0).any(|field| STARTING_OR_FULL.contains(&field)))
        }
    }
}
