#nullable enable

using System;
using System.IO;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Zoneline
{
    /// <summary>
    /// Opens a WebSocket on a stream that exists, so that <see cref="Trust"/> judges its certificate
    /// in the same way on every runtime.
    /// </summary>
    internal static class WebSocketHandshake
    {
        private const int MaxResponseBytes = 1 << 14;

        /// <summary>From RFC 6455.</summary>
        private const string KeySuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

        public static async Task<WebSocket> UpgradeAsync(Stream stream, Uri uri)
        {
            var key = Convert.ToBase64String(RequestIds.Random());
            var host = uri.HostNameType == UriHostNameType.IPv6 ? uri.Host : uri.IdnHost;
            var request = $"GET {uri.PathAndQuery} HTTP/1.1\r\n"
                + $"Host: {host}{(uri.IsDefaultPort ? "" : $":{uri.Port}")}\r\n"
                + "Connection: Upgrade\r\nUpgrade: websocket\r\n"
                + $"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n\r\n";
            await stream.WriteAsync(Encoding.ASCII.GetBytes(request).AsMemory()).ConfigureAwait(false);
            var response = await ReadHeadAsync(stream).ConfigureAwait(false);
            using var sha1 = SHA1.Create();
            var proof = sha1.ComputeHash(Encoding.ASCII.GetBytes(key + KeySuffix));
            var status = response.Split('\r')[0];
            if (!status.StartsWith("HTTP/1.1 101", StringComparison.Ordinal)
                || !response.Contains(Convert.ToBase64String(proof)))
            {
                throw new IOException($"there is no WebSocket at this address: {status}");
            }
            return WebSocket.CreateFromStream(stream, false, null, Timeout.InfiniteTimeSpan);
        }

        /// <summary>Reads byte by byte, since what follows the head is the WebSocket's.</summary>
        private static async Task<string> ReadHeadAsync(Stream stream)
        {
            var head = new byte[MaxResponseBytes];
            for (var (count, lastFour) = (0, 0); count < head.Length; count++)
            {
                if (await stream.ReadAsync(head.AsMemory(count, 1)).ConfigureAwait(false) == 0) break;
                lastFour = (lastFour << 8) | head[count];
                if (lastFour == 0x0D0A0D0A) return Encoding.ASCII.GetString(head, 0, count);
            }
            throw new IOException("the answer is not HTTP");
        }
    }
}
