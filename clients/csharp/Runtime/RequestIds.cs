#nullable enable

using System;
using System.Security.Cryptography;

namespace Zoneline
{
    /// <summary>Makes the ids of item operations.</summary>
    public static class RequestIds
    {
        internal const int Length = 16;

        /// <summary>
        /// A new <c>ClientRequestId</c>: the time, then random bytes. Ids in time order are the
        /// cheapest for the server's database to index.
        /// </summary>
        public static byte[] New()
        {
            var (id, now) = (Random(), DateTimeOffset.UtcNow.ToUnixTimeMilliseconds());
            for (var at = 5; at >= 0; at--, now >>= 8) id[at] = (byte)now;
            return id;
        }

        internal static byte[] Random()
        {
            var id = new byte[Length];
            RandomNumberGenerator.Fill(id);
            return id;
        }
    }
}
