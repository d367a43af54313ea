#nullable enable

using System;
using System.Buffers.Binary;
using System.IO;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Zoneline
{
    /// <summary>
    /// TLS and WebSocket. The runtime offers those only as asynchronous streams, whose completions
    /// meet the game's thread in two queues.
    /// </summary>
    internal sealed class StreamTransport : ITransport
    {
        private const int ChunkBytes = 1 << 14;

        private readonly Socket _socket = TcpTransport.NewSocket();
        private readonly ByteQueue _unread = new();
        private readonly ByteQueue _unsent = new();
        private readonly byte[] _sending = new byte[ChunkBytes];
        private readonly Task<Exception> _reading;
        private Stream _stream = Stream.Null;
        private WebSocket? _webSocket;
        private volatile bool _isOpen;
        private bool _isWriting;

        public StreamTransport(Uri uri, Trust trust) => _reading = RunAsync(uri, trust);

        public bool IsOpen => _isOpen;

        public void Send(ArraySegment<byte> frame)
        {
            lock (_unsent)
            {
                _unsent.Add(frame);
                if (_isWriting) return;
                _isWriting = true;
            }
            _ = WriteAsync();
        }

        public int Receive(ArraySegment<byte> buffer)
        {
            var hasEnded = _reading.IsCompleted;
            lock (_unread)
            {
                return hasEnded && _unread.Count == 0 ? throw _reading.Result : _unread.MoveTo(buffer);
            }
        }

        public void Dispose() => _socket.Dispose();

        /// <returns>Why the connection ended.</returns>
        private async Task<Exception> RunAsync(Uri uri, Trust trust)
        {
            try
            {
                await OpenAsync(uri, trust).ConfigureAwait(false);
                _isOpen = true;
                await ReadAsync().ConfigureAwait(false);
                return new EndOfStreamException("the server closed it");
            }
            catch (Exception error)
            {
                return trust.Objection ?? error;
            }
            finally
            {
                _webSocket?.Dispose();
                _stream.Dispose();
            }
        }

        private async Task OpenAsync(Uri uri, Trust trust)
        {
            await _socket.ConnectAsync(uri.IdnHost, uri.Port).ConfigureAwait(false);
            _stream = new NetworkStream(_socket);
            if (Endpoint.IsEncrypted(uri))
            {
                var tls = new SslStream(_stream, false, trust.Accepts);
                _stream = tls;
                await tls.AuthenticateAsClientAsync(uri.IdnHost).ConfigureAwait(false);
            }
            if (Endpoint.IsWebSocket(uri))
            {
                _webSocket = await WebSocketHandshake.UpgradeAsync(_stream, uri).ConfigureAwait(false);
            }
        }

        private async Task ReadAsync()
        {
            var chunk = new byte[ChunkBytes].AsMemory();
            while (true)
            {
                int count;
                if (_webSocket == null)
                {
                    count = await _stream.ReadAsync(chunk).ConfigureAwait(false);
                    if (count == 0) return;
                }
                else
                {
                    var part = await _webSocket.ReceiveAsync(chunk, default).ConfigureAwait(false);
                    if (part.MessageType == WebSocketMessageType.Close) return;
                    count = part.Count;
                }
                lock (_unread) _unread.Add(chunk.Span.Slice(0, count));
            }
        }

        private async Task WriteAsync()
        {
            try
            {
                while (TakeUnsent() is { IsEmpty: false } bytes)
                {
                    var writing = _webSocket?.SendAsync(
                        bytes, WebSocketMessageType.Binary, true, CancellationToken.None);
                    await (writing ?? _stream.WriteAsync(bytes)).ConfigureAwait(false);
                }
            }
            catch (Exception)
            {
                // The reader meets the same fault, after the server's last words.
            }
        }

        /// <summary>One frame, since a WebSocket message may not end within one.</summary>
        private ReadOnlyMemory<byte> TakeUnsent()
        {
            lock (_unsent)
            {
                _isWriting = _unsent.Count > 0;
                if (!_isWriting) return default;
                var length = BinaryPrimitives.ReadInt32LittleEndian(_unsent.Waiting);
                var frame = (length > ChunkBytes ? new byte[length] : _sending).AsMemory(0, length);
                _unsent.MoveTo(frame.Span);
                return frame;
            }
        }
    }
}
