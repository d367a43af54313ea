#nullable enable

using System;
using System.Text;

namespace Zoneline.Proto
{
    /// <summary>Gives the same string for the same bytes, so that a name is allocated once.</summary>
    internal sealed class StringCache
    {
        private const int Slots = 1 << 14;
        private const int MaxBytes = 256;

        private readonly char[] _decoded = new char[MaxBytes];
        private readonly string?[] _strings = new string?[Slots];
        private int _count;

        /// <returns>Null for a text that is too long to keep.</returns>
        public string? Find(ReadOnlySpan<byte> utf8)
        {
            if (utf8.Length > MaxBytes) return null;
            if (_count == Slots / 2)
            {
                Array.Clear(_strings, 0, Slots);
                _count = 0;
            }
            ReadOnlySpan<char> text = _decoded.AsSpan(0, Encoding.UTF8.GetChars(utf8, _decoded));
            var hash = new HashCode();
            foreach (var next in utf8) hash.Add((int)next);
            var slot = hash.ToHashCode() & (Slots - 1);
            for (; _strings[slot] is { } known; slot = (slot + 1) % Slots)
            {
                if (text.SequenceEqual(known.AsSpan())) return known;
            }
            _count++;
            return _strings[slot] = text.ToString();
        }
    }
}
