#nullable enable

using System;
using System.Buffers.Binary;
using System.Text;

namespace Zoneline.Proto
{
    /// <summary>Writes protobuf into a buffer that it keeps.</summary>
    internal sealed class ProtoWriter
    {
        private byte[] _buffer = new byte[256];
        private int _length;

        public ArraySegment<byte> Written => new(_buffer, 0, _length);

        public void Reset() => _length = 0;

        public Span<byte> Append(int count)
        {
            if (_buffer.Length - _length < count)
            {
                Array.Resize(ref _buffer, Math.Max(2 * _buffer.Length, _length + count));
            }
            _length += count;
            return _buffer.AsSpan(_length - count, count);
        }

        public ProtoWriter Tag(uint tag)
        {
            Uint64(tag);
            return this;
        }

        public void Uint64(ulong value) => PutVarint(Append(SizeOf(value)), value);

        public void Uint32(uint value) => Uint64(value);

        public void Int64(long value) => Uint64((ulong)value);

        public void Int32(int value) => Int64(value);

        public void Sint64(long value) => Int64((value << 1) ^ (value >> 63));

        public void Sint32(int value) => Sint64(value);

        public void Bool(bool value) => Uint32(value ? 1u : 0u);

        public void Fixed32(uint value) => BinaryPrimitives.WriteUInt32LittleEndian(Append(4), value);

        public void Float(float value) => Fixed32((uint)BitConverter.SingleToInt32Bits(value));

        public void Double(double value) =>
            BinaryPrimitives.WriteInt64LittleEndian(Append(8), BitConverter.DoubleToInt64Bits(value));

        public void String(string value)
        {
            var count = Encoding.UTF8.GetByteCount(value);
            Int32(count);
            if (count > 0) Encoding.UTF8.GetBytes(value.AsSpan(), Append(count));
        }

        public void Bytes(ReadOnlyMemory<byte> value)
        {
            Int32(value.Length);
            value.Span.CopyTo(Append(value.Length));
        }

        public void Nested(ProtoMessage message)
        {
            var start = Begin();
            message.WriteTo(this);
            End(start);
        }

        /// <summary>Starts a part whose length <see cref="End"/> puts before it.</summary>
        public int Begin() => _length;

        public void End(int start)
        {
            var count = _length - start;
            var prefix = Append(SizeOf((ulong)count)).Length;
            Array.Copy(_buffer, start, _buffer, start + prefix, count);
            PutVarint(_buffer.AsSpan(start, prefix), (ulong)count);
        }

        private static int SizeOf(ulong varint) => varint < 0x80 ? 1 : 1 + SizeOf(varint >> 7);

        private static void PutVarint(Span<byte> bytes, ulong value)
        {
            for (var at = 0; at < bytes.Length; at++, value >>= 7)
            {
                bytes[at] = (byte)(value < 0x80 ? value : value | 0x80);
            }
        }
    }
}
