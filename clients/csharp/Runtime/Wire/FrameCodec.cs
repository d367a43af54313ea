#nullable enable

using System;
using System.Buffers.Binary;
using System.IO;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>Turns frames into bytes, and a stream of bytes into frames.</summary>
    internal sealed class FrameCodec
    {
        private const int HeaderBytes = 10;
        private const int MaxFrameBytes = 16 << 20;

        private readonly ProtoWriter _writer = new();
        private readonly ProtoReader _reader = new();
        private readonly Spares _spares = new();
        private readonly S_WorldUpdate _update = new();
        private byte[] _received = new byte[1 << 15];
        private int _start;
        private int _end;

        /// <summary>A copy that shares nothing with the original.</summary>
        public static FramedMessage Copy(FramedMessage message)
        {
            var (writer, copy) = (new ProtoWriter(), Opcodes.Create(message.Opcode)!);
            message.WriteTo(writer);
            new ProtoReader().Read(writer.Written, copy);
            return copy;
        }

        /// <returns>Bytes that last until the next call.</returns>
        public ArraySegment<byte> Encode(Frame frame)
        {
            _writer.Reset();
            _writer.Append(HeaderBytes);
            frame.Message.WriteTo(_writer);
            var bytes = _writer.Written.AsSpan();
            BinaryPrimitives.WriteInt32LittleEndian(bytes, bytes.Length);
            BinaryPrimitives.WriteUInt16LittleEndian(bytes.Slice(4), (ushort)frame.Message.Opcode);
            BinaryPrimitives.WriteUInt32LittleEndian(bytes.Slice(6), frame.Id);
            return _writer.Written;
        }

        /// <summary>Takes in what has arrived. Call it when no whole frame is left.</summary>
        /// <returns>How many bytes that was.</returns>
        public int Fill(ITransport transport)
        {
            if (_start > 0) Array.Copy(_received, _start, _received, 0, _end - _start);
            (_start, _end) = (0, _end - _start);
            if (_end == _received.Length) Array.Resize(ref _received, 2 * _end);
            var count = transport.Receive(new(_received, _end, _received.Length - _end));
            _end += count;
            return count;
        }

        /// <summary>Gives the next whole frame that this version knows.</summary>
        /// <remarks>Every world update is the same object.</remarks>
        public bool TryDecode(out Frame frame)
        {
            while (_end - _start >= HeaderBytes)
            {
                var header = _received.AsSpan(_start, HeaderBytes);
                var length = BinaryPrimitives.ReadInt32LittleEndian(header);
                if (length is < HeaderBytes or > MaxFrameBytes)
                {
                    throw new InvalidDataException($"its length is {(uint)length}");
                }
                if (length > _end - _start) break;
                var opcode = (Opcode)BinaryPrimitives.ReadUInt16LittleEndian(header.Slice(4));
                var body = new ArraySegment<byte>(_received, _start + HeaderBytes, length - HeaderBytes);
                _start += length;
                var spares = opcode == Opcode.S_WorldUpdate ? _spares : null;
                var message = spares == null ? Opcodes.Create(opcode) : _update.Clear(spares);
                if (message is not ServerMessage) continue;
                _reader.Read(body, message, spares);
                frame = new(message, BinaryPrimitives.ReadUInt32LittleEndian(header.Slice(6)));
                return true;
            }
            frame = default;
            return false;
        }
    }
}
