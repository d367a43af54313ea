#nullable enable

using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>A message, with its request id.</summary>
    public readonly struct Frame
    {
        internal Frame(FramedMessage message, uint id = 0) => (Message, Id) = (message, id);

        /// <summary>The body.</summary>
        public FramedMessage Message { get; }

        /// <summary>Pairs a reply with its request. It is 0 on pushes and inputs.</summary>
        public uint Id { get; }
    }
}
