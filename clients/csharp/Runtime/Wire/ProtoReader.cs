#nullable enable

using System;
using System.Buffers.Binary;
using System.IO;
using System.Text;

namespace Zoneline.Proto
{
    /// <summary>Reads protobuf. What is malformed is an <see cref="InvalidDataException"/>.</summary>
    internal sealed class ProtoReader
    {
        private const int MaxDepth = 64;

        private byte[] _buffer = Array.Empty<byte>();
        private int _position;
        private int _end;
        private int _depth;

        /// <summary>Set while reading a message that lasts only until the next one.</summary>
        public Spares? Spares { get; private set; }

        public bool HasMore => _position < _end;

        public void Read(ArraySegment<byte> bytes, ProtoMessage into, Spares? spares = null)
        {
            (_buffer, _position, _end) = (bytes.Array!, bytes.Offset, bytes.Offset + bytes.Count);
            (_depth, Spares) = (0, spares);
            into.ReadFrom(this);
        }

        public bool Next(out uint tag)
        {
            var hasMore = HasMore;
            tag = hasMore ? Uint32() : 0;
            return hasMore;
        }

        public ulong Uint64()
        {
            ulong value = 0;
            for (var shift = 0; shift < 64 && HasMore; shift += 7)
            {
                var next = _buffer[_position++];
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
            throw new InvalidDataException("a number does not end");
        }

        public uint Uint32() => (uint)Uint64();

        public long Int64() => (long)Uint64();

        public int Int32() => (int)Uint64();

        public long Sint64()
        {
            var zigzag = Uint64();
            return (long)(zigzag >> 1) ^ -(long)(zigzag & 1);
        }

        public int Sint32() => (int)Sint64();

        public bool Bool() => Uint64() != 0;

        public uint Fixed32() => BinaryPrimitives.ReadUInt32LittleEndian(Take(4));

        public float Float() => BitConverter.Int32BitsToSingle((int)Fixed32());

        public double Double() =>
            BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(Take(8)));

        public string String()
        {
            var bytes = Take(Uint64());
            return bytes.IsEmpty ? "" : Spares?.Strings.Find(bytes) ?? Encoding.UTF8.GetString(bytes);
        }

        public ReadOnlyMemory<byte> Bytes()
        {
            var count = Take(Uint64()).Length;
            var bytes = new ReadOnlyMemory<byte>(_buffer, _position - count, count);
            return Spares == null ? bytes.ToArray() : bytes;
        }

        public T Nested<T>(T message) where T : ProtoMessage
        {
            var outer = Enter();
            message.ReadFrom(this);
            Leave(outer);
            return message;
        }

        /// <summary>Narrows the reader to a part that has its length before it.</summary>
        /// <returns>What <see cref="Leave"/> needs.</returns>
        public int Enter()
        {
            if (++_depth > MaxDepth) throw new InvalidDataException("messages are nested too deeply");
            var (count, outer) = (Checked(Uint64()), _end);
            _end = _position + count;
            return outer;
        }

        public void Leave(int outer) => (_end, _depth) = (outer, _depth - 1);

        public void Skip(uint tag)
        {
            switch (tag & 7)
            {
                case 0: Uint64(); break;
                case 1: Take(8); break;
                case 2: Take(Uint64()); break;
                case 5: Take(4); break;
                default: throw new InvalidDataException($"there is no wire type {tag & 7}");
            }
        }

        private int Checked(ulong count) => count <= (ulong)(_end - _position)
            ? (int)count
            : throw new InvalidDataException("a field is longer than its message");

        private ReadOnlySpan<byte> Take(ulong count)
        {
            var bytes = new ReadOnlySpan<byte>(_buffer, _position, Checked(count));
            _position += bytes.Length;
            return bytes;
        }
    }
}
