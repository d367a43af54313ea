#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable

using System;
using System.IO;

namespace Zoneline
{
    /// <summary>The browser's WebSocket.</summary>
    internal sealed class WebGlTransport : ITransport
    {
        private readonly int _socket;

        public WebGlTransport(Uri uri)
        {
            if (uri.Scheme is not ("ws" or "wss") || uri.Fragment != "")
            {
                throw new NotSupportedException("a browser takes only ws:// and wss://, with no pin");
            }
            _socket = BrowserSocket.ZonelineOpen(uri.AbsoluteUri);
        }

        public bool IsOpen => BrowserSocket.ZonelineHasOpened(_socket) != 0;

        public void Send(ArraySegment<byte> frame) =>
            BrowserSocket.ZonelineSend(_socket, frame.Array!, frame.Offset, frame.Count);

        public int Receive(ArraySegment<byte> buffer)
        {
            var count = BrowserSocket.ZonelineReceive(_socket, buffer.Array!, buffer.Offset, buffer.Count);
            return count >= 0 ? count : throw new IOException("the WebSocket is closed");
        }

        public void Dispose() => BrowserSocket.ZonelineClose(_socket);
    }
}
#endif
