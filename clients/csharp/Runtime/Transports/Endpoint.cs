#nullable enable

using System;
using System.Linq;

namespace Zoneline
{
    /// <summary>Where a server is.</summary>
    internal static class Endpoint
    {
        private const string PinPrefix = "#pin=";

        /// <summary>Checks a URL, and fills its defaults in.</summary>
        public static Uri Parse(string url)
        {
            ArgumentException Invalid(string why) => new($"{url}: {why}", nameof(url));

            if (!Uri.TryCreate(url.Contains("://") ? url : $"tcp://{url}", UriKind.Absolute, out var uri)
                || uri.Host == "" || uri.Port <= 0)
            {
                throw Invalid("write a host and a port, such as 127.0.0.1:7777");
            }
            if (uri.Scheme is not ("tcp" or "tls" or "ws" or "wss"))
            {
                throw Invalid("the scheme is tcp, tls, ws or wss");
            }
            if (uri.Fragment != "")
            {
                if (PinOf(uri) is not { Length: 64 } pin || !pin.All(Uri.IsHexDigit))
                {
                    throw Invalid("a pin is `#pin=` and the 64 hex digits of a SHA-256");
                }
                if (!IsEncrypted(uri)) throw Invalid("a pin needs tls or wss");
            }
            var lacksPath = IsWebSocket(uri) && uri.AbsolutePath == "/";
            return lacksPath ? new UriBuilder(uri) { Path = "/ws" }.Uri : uri;
        }

        /// <summary>Another endpoint of the same world. It keeps the pin and the encryption.</summary>
        public static Uri Sibling(Uri first, string url)
        {
            var other = Parse(url);
            if (IsEncrypted(first) && !IsEncrypted(other))
            {
                throw new ArgumentException($"{url} is not encrypted", nameof(url));
            }
            return other.Fragment == "" ? new Uri(other.AbsoluteUri + first.Fragment) : other;
        }

        public static bool IsEncrypted(Uri uri) => uri.Scheme is "tls" or "wss";

        public static bool IsWebSocket(Uri uri) => uri.Scheme is "ws" or "wss";

        public static string? PinOf(Uri uri) =>
            uri.Fragment.StartsWith(PinPrefix, StringComparison.Ordinal)
                ? uri.Fragment.Substring(PinPrefix.Length)
                : null;
    }
}
