#nullable enable

using System;
using System.IO;
using System.Net.Sockets;
using System.Threading.Tasks;

namespace Zoneline
{
    /// <summary>Plain TCP, on a socket that does not block. It makes no garbage.</summary>
    internal sealed class TcpTransport : ITransport
    {
        private readonly Socket _socket = NewSocket();
        private readonly ByteQueue _unsent = new();
        private readonly Task _connecting;

        public TcpTransport(Uri uri) => _connecting = _socket.ConnectAsync(uri.IdnHost, uri.Port);

        public bool IsOpen { get; private set; }

        /// <summary>For IPv4 and, where the system has it, IPv6.</summary>
        public static Socket NewSocket() => Socket.OSSupportsIPv6
            ? new(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true }
            : new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };

        public void Send(ArraySegment<byte> frame)
        {
            _unsent.Add(frame);
            Flush();
        }

        public int Receive(ArraySegment<byte> buffer)
        {
            if (!IsOpen)
            {
                if (!_connecting.IsCompleted) return 0;
                _connecting.GetAwaiter().GetResult();
                (_socket.Blocking, IsOpen) = (false, true);
            }
            Flush();
            var count = _socket.Receive(
                buffer.Array!, buffer.Offset, buffer.Count, SocketFlags.None, out var error);
            if (error == SocketError.WouldBlock) return 0;
            if (error != SocketError.Success) throw new SocketException((int)error);
            return count > 0 ? count : throw new EndOfStreamException("the server closed it");
        }

        public void Dispose() => _socket.Dispose();

        // A failure is left for Receive to find, since the server's last words may be unread.
        private void Flush()
        {
            if (_unsent.Count == 0) return;
            var bytes = _unsent.Waiting;
            var count = _socket.Send(
                bytes.Array!, bytes.Offset, bytes.Count, SocketFlags.None, out var error);
            if (error == SocketError.Success) _unsent.Drop(count);
        }
    }
}
