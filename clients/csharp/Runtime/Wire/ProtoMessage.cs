#nullable enable

using System;

namespace Zoneline.Proto
{
    /// <summary>Any message of the schema.</summary>
    public abstract class ProtoMessage
    {
        private protected ProtoMessage() { }

        internal abstract void WriteTo(ProtoWriter writer);

        internal abstract void ReadFrom(ProtoReader reader);

        internal ProtoMessage ShallowCopy() => (ProtoMessage)MemberwiseClone();
    }

    /// <summary>A message that can be the body of a frame.</summary>
    public abstract class FramedMessage : ProtoMessage
    {
        private protected FramedMessage() { }

        /// <summary>Names the message in a frame's header.</summary>
        public abstract Opcode Opcode { get; }

        internal virtual bool IsRepeatable => false;
    }

    /// <summary>A reply or a push.</summary>
    public abstract class ServerMessage : FramedMessage
    {
        private protected ServerMessage() { }

        internal virtual (ErrorCode Code, string Message) Outcome => (ErrorCode.None, "");
    }

    /// <summary>A message that the server answers with a <typeparamref name="TReply"/>.</summary>
    public abstract class Request<TReply> : FramedMessage where TReply : ServerMessage
    {
        private protected Request() { }
    }

    /// <summary>A request that moves items or money, and takes effect at most once.</summary>
    public abstract class Operation<TReply> : Request<TReply>, IOperation
        where TReply : ServerMessage
    {
        private protected Operation() { }

        /// <summary>16 bytes that name the operation. Left empty, it gets new ones.</summary>
        public ReadOnlyMemory<byte> ClientRequestId { get; set; }

        /// <summary>Left unset, it is the revision that the operations before it leave.</summary>
        public ulong? ExpectedRevision { get; set; }

        internal override bool IsRepeatable => true;
    }

    internal interface IOperation
    {
        ReadOnlyMemory<byte> ClientRequestId { get; set; }

        ulong? ExpectedRevision { get; set; }
    }
}
