//! Opening the server's addresses, and the thread that drives QUIC.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, bail};
use tokio::net::TcpListener;
use tokio::runtime;
use tokio::sync::{oneshot, watch};
use tokio::task::AbortHandle;

use super::acceptor::{Acceptor, Speaks};
use super::files;
use crate::net::{self, Certificate, QuicEndpoint};
use crate::settings::TlsSettings;
use crate::store::Store;

const CHAIN_SETTING: &str = "tls.certificate or --tls-certificate";
const KEY_SETTING: &str = "tls.key or --tls-key";
/// A free TCP port may be taken for UDP.
const TRIES_FOR_A_FREE_PAIR: usize = 16;

/// Stops accepting when dropped. Connections that it has let in go on.
pub(super) struct Port {
    pub(super) address: SocketAddr,
    tcp: AbortHandle,
    quic_is_open: Option<watch::Sender<()>>,
}

impl Drop for Port {
    fn drop(&mut self) {
        self.tcp.abort();
    }
}

pub(super) struct Ports {
    acceptor: Acceptor,
    pub(super) certificate: Arc<Certificate>,
    quic: Option<runtime::Handle>,
}

/// Ends the QUIC thread, and with it every QUIC connection, when dropped.
pub(super) struct QuicThread {
    _running: oneshot::Sender<()>,
}

impl Ports {
    pub(super) async fn new(
        acceptor: Acceptor,
        certificate: Arc<Certificate>,
    ) -> anyhow::Result<(Self, Option<QuicThread>)> {
        let settings = acceptor.accounts.services.settings();
        if settings.server.proxy_protocol && settings.server.proxies.is_empty() {
            tracing::warn!("server.proxy_protocol does nothing while server.proxies is empty");
        }
        let started = if settings.server.quic { Some(start_quic_thread().await) } else { None };
        let started = started.transpose().context("cannot start the thread of server.quic")?;
        let (quic, thread) = started.unzip();
        Ok((Self { acceptor, certificate, quic }, thread))
    }

    /// Frames over TCP and TLS, and QUIC on the UDP port of the same number.
    pub(super) fn open_game(
        &self,
        endpoint: &str,
        setting: &str,
        address: SocketAddr,
    ) -> anyhow::Result<Port> {
        let context = || format!("cannot listen on {address} ({setting})");
        let Some(quic) = &self.quic else {
            return self.admit(
                endpoint,
                net::listen(address).with_context(context)?,
                Speaks::Frames,
            );
        };
        let (listener, socket) = bind_pair(address).with_context(context)?;
        let mut port = self.admit(endpoint, listener, Speaks::Frames)?;
        let _on_quic_thread = quic.enter();
        let limits = self.acceptor.accounts.services.settings().limits;
        let endpoint = QuicEndpoint::new(socket, self.certificate.server_config(), &limits)
            .with_context(context)?;
        let is_open = port.quic_is_open.insert(watch::Sender::new(())).subscribe();
        quic.spawn(self.acceptor.clone().admit_quic(endpoint, is_open));
        Ok(port)
    }

    pub(super) fn open_http(&self, listener: TcpListener) -> anyhow::Result<Port> {
        self.admit("http", listener, Speaks::Http)
    }

    fn admit(&self, endpoint: &str, listener: TcpListener, speaks: Speaks) -> anyhow::Result<Port> {
        let address = announce(endpoint, &listener)?;
        let takes_clear = self.acceptor.accounts.services.settings().tls.takes_clear();
        if takes_clear && !address.ip().is_loopback() {
            tracing::warn!(
                "{address} takes passwords in clear from the network; \
                 set tls.certificate and tls.key, or end TLS in a proxy"
            );
        }
        let task = tokio::spawn(self.acceptor.clone().admit_tcp(listener, speaks));
        Ok(Port { address, tcp: task.abort_handle(), quic_is_open: None })
    }
}

/// Listens where asked. If nobody asked, on this loopback port, or on any if it is taken.
pub(super) fn listen_or_default(
    endpoint: &str,
    asked: Option<SocketAddr>,
    default_port: u16,
) -> anyhow::Result<TcpListener> {
    let address = asked.unwrap_or(([127, 0, 0, 1], default_port).into());
    match net::listen(address) {
        Err(error) if asked.is_none() && error.kind() == ErrorKind::AddrInUse => {
            tracing::info!("{address} is taken, so {endpoint} gets another port");
            net::listen((address.ip(), 0).into())
        }
        listener => listener,
    }
    .with_context(|| format!("cannot listen on {address} (server.{endpoint} or --{endpoint})"))
}

/// The URL by which clients reach this node, for each way that they connect.
///
/// Each of `advertise` is a host name, or a URL for a proxy or a forwarded port. A URL with TLS also
/// stands for the scheme without, which is what the node sees behind a proxy that ends TLS.
pub(super) fn public_urls(
    advertise: &[String],
    [game, http]: [SocketAddr; 2],
) -> anyhow::Result<BTreeMap<String, String>> {
    let host = advertise.iter().rfind(|entry| !entry.contains("://"));
    let mut urls = BTreeMap::new();
    for (scheme, address, path) in [
        ("tcp", game, ""),
        ("tls", game, ""),
        ("quic", game, ""),
        ("ws", http, "/ws"),
        ("wss", http, "/ws"),
    ] {
        let given = |scheme| {
            advertise.iter().find(|url| url.split_once("://").is_some_and(|url| url.0 == scheme))
        };
        let secure = match scheme {
            "tcp" => given("tls"),
            "ws" => given("wss"),
            _ => None,
        };
        let url = match (given(scheme).or(secure), host) {
            (Some(url), _) => url.clone(),
            (None, Some(host)) => format!("{scheme}://{host}:{}{path}", address.port()),
            (None, None) if address.ip().is_unspecified() => {
                bail!(
                    "{address} is not an address that clients can be sent to; add --advertise HOST"
                )
            }
            (None, None) => format!("{scheme}://{address}{path}"),
        };
        urls.insert(scheme.to_owned(), url);
    }
    let is_usable = |entry: &&String| match entry.split_once("://") {
        Some((scheme, _)) => urls.contains_key(scheme),
        None => entry.ends_with(']') || !entry.contains([':', '/']),
    };
    match advertise.iter().find(|entry| !is_usable(entry)) {
        Some(entry) => bail!(
            "--advertise {entry}: write a host with no port, or a tcp, tls, quic, ws or wss URL"
        ),
        None => Ok(urls),
    }
}

pub(super) fn announce(endpoint: &str, listener: &TcpListener) -> io::Result<SocketAddr> {
    listener.local_addr().inspect(|address| tracing::info!(endpoint, %address, "listening"))
}

/// The world's own certificate, or else the development one that its database keeps.
pub(super) async fn load_certificate(
    settings: &TlsSettings,
    folder: &Path,
    store: &Store,
) -> anyhow::Result<Certificate> {
    match (&settings.certificate, &settings.key) {
        (Some(chain), Some(key)) => {
            let (chain, key) = (folder.join(chain), folder.join(key));
            let load = move || {
                let texts = [files::read(CHAIN_SETTING, &chain)?, files::read(KEY_SETTING, &key)?];
                Certificate::from_pem(&texts[0], &texts[1]).with_context(|| {
                    let (chain, key) = (chain.display(), key.display());
                    format!("cannot use {chain} ({CHAIN_SETTING}) and {key} ({KEY_SETTING})")
                })
            };
            tokio::task::spawn_blocking(load).await?
        }
        (None, None) => {
            let pem = store.secret("development_certificate", Certificate::generate()?).await;
            let pem = pem.context("the database does not give its development certificate")?;
            Certificate::from_pem(&pem, &pem)
        }
        (Some(_), None) => bail!("tls.certificate is set, and so tls.key must be"),
        (None, Some(_)) => bail!("tls.key is set, and so tls.certificate must be"),
    }
}

fn bind_pair(address: SocketAddr) -> anyhow::Result<(TcpListener, UdpSocket)> {
    let bind = || {
        let listener = net::listen(address)?;
        let socket = UdpSocket::bind(listener.local_addr()?)
            .context("over UDP, which server.quic asks for")?;
        Ok((listener, socket))
    };
    let tries = if address.port() == 0 { TRIES_FOR_A_FREE_PAIR } else { 1 };
    (1..tries).find_map(|_| bind().ok()).map_or_else(bind, Ok)
}

async fn start_quic_thread() -> anyhow::Result<(runtime::Handle, QuicThread)> {
    let ((started, handle), (running, ended)) = (oneshot::channel(), oneshot::channel());
    thread::Builder::new().name("quic".into()).spawn(move || {
        match runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                let _ = started.send(Ok(runtime.handle().clone()));
                let _ = runtime.block_on(ended);
            }
            Err(error) => drop(started.send(Err(error))),
        }
    })?;
    Ok((handle.await??, QuicThread { _running: running }))
}
