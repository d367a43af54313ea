#nullable enable

using System;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>A <see cref="Motion"/> as a value, which may start between two ticks.</summary>
    internal struct Course
    {
        public double StartTick, X, Y, Z, Heading, Speed, Climb, TurnRate, Duration;

        public static Course Of(Motion? motion) => motion == null ? default : new()
        {
            StartTick = motion.StartTick,
            X = motion.X,
            Y = motion.Y,
            Z = motion.Z,
            Heading = motion.Heading,
            Speed = motion.Speed,
            Climb = motion.Climb,
            TurnRate = motion.TurnRate,
            Duration = motion.Duration,
        };

        public static Course Standing(BodyPose at, double tick) =>
            new() { StartTick = tick, X = at.X, Y = at.Y, Z = at.Z, Heading = at.Heading };

        /// <summary>By the formula in world.proto.</summary>
        public readonly BodyPose PoseAt(double tick, double tickHz)
        {
            var elapsed = Math.Max(0, (tick - StartTick) / tickHz);
            var seconds = Duration > 0 ? Math.Min(elapsed, Duration) : elapsed;
            var halfTurn = TurnRate * seconds / 2;
            var chord = Speed * seconds * (halfTurn == 0 ? 1 : Math.Sin(halfTurn) / halfTurn);
            return new(
                X + chord * Math.Cos(Heading + halfTurn),
                Y + chord * Math.Sin(Heading + halfTurn),
                Z + Climb * seconds,
                Heading + 2 * halfTurn,
                (Speed > 0 || Climb != 0) && (Duration == 0 || elapsed < Duration));
        }
    }
}
