#nullable enable

using System;

namespace Zoneline
{
    /// <summary>
    /// One connection, as a stream of bytes. It starts to connect when it is made. The client uses it
    /// on the game's thread, so no member may block. Any exception means that the connection is over.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Whether it has connected. The client sends nothing before that.</summary>
        bool IsOpen { get; }

        /// <summary>Sends one whole frame, or queues a copy of it.</summary>
        void Send(ArraySegment<byte> frame);

        /// <summary>
        /// Is called at each poll, also while connecting. After the last bytes of a connection that
        /// has ended, it throws.
        /// </summary>
        /// <returns>How many bytes it has put into <paramref name="buffer"/>, which may be 0.</returns>
        int Receive(ArraySegment<byte> buffer);
    }
}
