#nullable enable

using System;
using System.Linq;
using System.Net.Security;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.RegularExpressions;

namespace Zoneline
{
    /// <summary>Judges a certificate by the pin, or else the roots, or else as the system does.</summary>
    internal sealed class Trust
    {
        private const string ServerAuthentication = "1.3.6.1.5.5.7.3.1";

        private readonly Uri _uri;
        private readonly X509Certificate2[]? _roots;

        public Trust(Uri uri, X509Certificate2[]? roots) => (_uri, _roots) = (uri, roots);

        /// <summary>Why a certificate was refused, which the runtime's own error leaves out.</summary>
        public AuthenticationException? Objection { get; private set; }

        public static X509Certificate2[] ParseRoots(string pem)
        {
            try
            {
                var roots = Regex.Matches(pem, "-----BEGIN CERTIFICATE-----([^-]+)-----END")
                    .Select(it => new X509Certificate2(Convert.FromBase64String(it.Groups[1].Value)))
                    .ToArray();
                return roots.Length > 0 ? roots : throw new FormatException("there is none");
            }
            catch (Exception error) when (error is FormatException or CryptographicException)
            {
                throw new ArgumentException("the roots to trust are not PEM certificates", error);
            }
        }

        public bool Accepts(object _, X509Certificate? leaf, X509Chain? sent, SslPolicyErrors errors)
        {
            var fault = leaf == null ? "is missing" : FaultOf(leaf.GetRawCertData(), sent, errors);
            if (fault != null) Objection = new($"the server's certificate {fault}");
            return fault == null;
        }

        private string? FaultOf(byte[] leaf, X509Chain? sent, SslPolicyErrors errors)
        {
            if (Endpoint.PinOf(_uri) is { } pin)
            {
                using var sha256 = SHA256.Create();
                var hash = BitConverter.ToString(sha256.ComputeHash(leaf)).Replace("-", "");
                var isPinned = hash.Equals(pin, StringComparison.OrdinalIgnoreCase);
                return isPinned ? null : "is not the pinned one";
            }
            try
            {
                using var certificate = new X509Certificate2(leaf);
                if (!CertificateHosts.Include(certificate, _uri.IdnHost))
                {
                    return "is not trusted for this host";
                }
                var isTrusted = _roots == null
                    ? errors == SslPolicyErrors.None
                    : LeadsTo(_roots, certificate, sent);
                return isTrusted ? null : "is not trusted";
            }
            catch (CryptographicException error)
            {
                return $"cannot be checked by this runtime: {error.Message}";
            }
        }

        private static bool LeadsTo(X509Certificate2[] roots, X509Certificate2 leaf, X509Chain? sent)
        {
            using var chain = new X509Chain();
            var policy = chain.ChainPolicy;
            policy.RevocationMode = X509RevocationMode.NoCheck;
            policy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
            // .NET Standard takes no roots of one's own, so any may end the chain, and is then compared.
            policy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            policy.ExtraStore.AddRange(roots);
            if (sent != null) policy.ExtraStore.AddRange(sent.ChainPolicy.ExtraStore);
            if (!chain.Build(leaf)) return false;
            var last = chain.ChainElements[chain.ChainElements.Count - 1].Certificate;
            return roots.Any(root => root.RawData.SequenceEqual(last.RawData));
        }
    }
}
