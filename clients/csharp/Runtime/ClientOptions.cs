#nullable enable

using System;
using System.Diagnostics;
using System.Threading;

namespace Zoneline
{
    /// <summary>How a <see cref="Client"/> behaves. They are read once, when it is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>How long to keep reconnecting. With zero, the session ends with its connection.</summary>
        public TimeSpan ResumeFor { get; set; } = TimeSpan.FromMinutes(2);

        /// <summary>The number of the game's own build, for a world that asks for a lowest one.</summary>
        public uint ClientBuild { get; set; }

        /// <summary>PEM certificates to trust, in place of those that the system trusts.</summary>
        public string? TrustedRootsPem { get; set; }

        /// <summary>Opens each connection, in place of the transports that are built in.</summary>
        public Func<Uri, ITransport>? Transport { get; set; }

        /// <summary>Milliseconds since any fixed moment.</summary>
        internal Func<double> Now { get; set; } =
            () => Stopwatch.GetTimestamp() * (1000.0 / Stopwatch.Frequency);

        internal static double Milliseconds(TimeSpan span) =>
            span == Timeout.InfiniteTimeSpan ? double.PositiveInfinity
            : span >= TimeSpan.Zero ? span.TotalMilliseconds
            : throw new ArgumentOutOfRangeException(nameof(span), "a time limit cannot be negative");

        internal ClientOptions Copy() => (ClientOptions)MemberwiseClone();

        internal Func<Uri, ITransport> ChooseTransport()
        {
            if (Transport != null) return Transport;
#if UNITY_WEBGL && !UNITY_EDITOR
            return uri => new WebGlTransport(uri);
#else
            var roots = TrustedRootsPem == null ? null : Trust.ParseRoots(TrustedRootsPem);
            return uri => uri.Scheme == "tcp"
                ? new TcpTransport(uri)
                : new StreamTransport(uri, new Trust(uri, roots));
#endif
        }
    }
}
