#nullable enable

using System;
using System.Net;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Zoneline
{
    /// <summary>
    /// The hosts that a certificate is for. Mono does not report a wrong one when it also lacks the
    /// root, and .NET Standard has no method that checks it.
    /// </summary>
    internal static class CertificateHosts
    {
        private const string SubjectAltName = "2.5.29.17";
        private const byte DnsName = 0x82, IpAddress = 0x87;

        public static bool Include(X509Certificate2 certificate, string host) =>
            Include(certificate.Extensions[SubjectAltName]?.RawData, host);

        /// <param name="extension">A DER sequence of names.</param>
        /// <param name="host">A name or an address.</param>
        public static bool Include(ReadOnlySpan<byte> extension, string host)
        {
            var address = IPAddress.TryParse(host, out var parsed) ? parsed.GetAddressBytes() : null;
            if (!TryTake(ref extension, out _, out var names)) return false;
            while (TryTake(ref names, out var kind, out var name))
            {
                var isMatch = address == null
                    ? kind == DnsName && Covers(Encoding.UTF8.GetString(name), host)
                    : kind == IpAddress && name.SequenceEqual(address);
                if (isMatch) return true;
            }
            return false;
        }

        /// <summary>A star stands for the whole first label.</summary>
        private static bool Covers(string name, string host) =>
            name.Equals(host, StringComparison.OrdinalIgnoreCase)
            || (host.IndexOf('.') is > 0 and var dot
                && name.Equals($"*{host.Substring(dot)}", StringComparison.OrdinalIgnoreCase));

        private static bool TryTake(ref ReadOnlySpan<byte> der, out byte tag, out ReadOnlySpan<byte> value)
        {
            tag = 0;
            value = default;
            if (der.Length < 2) return false;
            var (start, length) = der[1] < 0x80 ? (2, der[1]) : (2 + der[1] - 0x80, 0);
            if (start > 4 || start > der.Length) return false;
            foreach (var next in der[2..start]) length = (length << 8) | next;
            if (length > der.Length - start) return false;
            tag = der[0];
            value = der.Slice(start, length);
            der = der.Slice(start + length);
            return true;
        }
    }
}
