#nullable enable

using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>What a <see cref="Link"/> has to tell.</summary>
    internal interface ILinkOwner
    {
        void Sent(Frame frame);

        /// <summary>Comes before a reply completes its call.</summary>
        void Received(Frame frame);

        /// <summary>A push that is the game's business.</summary>
        void Pushed(FramedMessage push);

        void MeasuredRoundTrip(double ms);

        void Reconnecting(ZonelineException cause);

        void Resumed();

        void Ended(ZonelineException reason);
    }
}
