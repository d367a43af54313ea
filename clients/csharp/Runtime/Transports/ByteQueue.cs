#nullable enable

using System;
using System.IO;

namespace Zoneline
{
    /// <summary>Bytes on their way to a socket or from it.</summary>
    internal sealed class ByteQueue
    {
        public const int MaxBytes = 4 << 20;

        private byte[] _bytes = new byte[4096];
        private int _start;

        public int Count { get; private set; }

        public ArraySegment<byte> Waiting => new(_bytes, _start, Count);

        public void Add(ReadOnlySpan<byte> more)
        {
            var total = Count + more.Length;
            if (total > MaxBytes) throw new IOException("over 4 MiB wait to be read");
            if (_start + total > _bytes.Length)
            {
                var roomy = total > _bytes.Length / 2 ? new byte[2 * total] : _bytes;
                Array.Copy(_bytes, _start, roomy, 0, Count);
                (_bytes, _start) = (roomy, 0);
            }
            more.CopyTo(_bytes.AsSpan(_start + Count));
            Count = total;
        }

        public void Drop(int count) => (_start, Count) = (_start + count, Count - count);

        public int MoveTo(Span<byte> buffer)
        {
            var count = Math.Min(Count, buffer.Length);
            _bytes.AsSpan(_start, count).CopyTo(buffer);
            Drop(count);
            return count;
        }
    }
}
