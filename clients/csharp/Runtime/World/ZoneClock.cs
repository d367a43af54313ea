#nullable enable

using System;

namespace Zoneline
{
    /// <summary>Estimates a zone's tick from when its news arrives. Times are in milliseconds.</summary>
    internal sealed class ZoneClock
    {
        private const double WindowMs = 3000;
        private const double Unknown = double.NegativeInfinity;

        private double _msPerTick = 50;
        // The zone's time less ours, by the least delayed news of this window and of the one before.
        private double _offset = Unknown, _earlierOffset = Unknown;
        private double _windowStart;
        private (double Latest, double Earlier, double Earliest)? _roundTrips;

        /// <summary>The least of the last few, since delays only ever add.</summary>
        public double RoundTripMs =>
            _roundTrips is var (a, b, c) ? Math.Min(a, Math.Min(b, c)) : 0;

        /// <summary>Each zone counts its own ticks.</summary>
        public void Restart(double tickHz) =>
            (_msPerTick, _offset, _earlierOffset) = (1000 / tickHz, Unknown, Unknown);

        public void NoteTick(double tick, double now)
        {
            if (now - _windowStart > WindowMs)
            {
                (_earlierOffset, _offset, _windowStart) = (_offset, Unknown, now);
            }
            _offset = Math.Max(_offset, tick * _msPerTick - now);
        }

        public void NoteRoundTrip(double ms) =>
            _roundTrips = (ms, _roundTrips?.Latest ?? ms, _roundTrips?.Earlier ?? ms);

        /// <summary>The tick whose news would arrive now.</summary>
        public double ArrivingTick(double now) =>
            Math.Max(0, (now + Math.Max(_offset, _earlierOffset)) / _msPerTick);

        /// <summary>The zone's own tick now.</summary>
        public double ServerTick(double now) => ArrivingTick(now) + RoundTripMs / 2 / _msPerTick;

        /// <summary>The tick at which an input sent now takes effect, on average.</summary>
        public double InputTick(double now) => ArrivingTick(now) + RoundTripMs / _msPerTick + 0.5;
    }
}
