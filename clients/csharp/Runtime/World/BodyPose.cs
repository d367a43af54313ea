#nullable enable

namespace Zoneline
{
    /// <summary>Where a body is, in Zoneline's axes. <see cref="Axes"/> gives an engine's.</summary>
    public readonly struct BodyPose
    {
        /// <summary>Makes the pose of what stands at a point, with a heading of 0.</summary>
        public BodyPose(double x, double y, double z) : this(x, y, z, heading: 0) { }

        internal BodyPose(double x, double y, double z, double heading, bool isMoving = false) =>
            (X, Y, Z, Heading, IsMoving) = (x, y, z, heading, isMoving);

        /// <summary>Grows to the right on a map.</summary>
        public double X { get; }

        /// <summary>Grows downwards on a map.</summary>
        public double Y { get; }

        /// <summary>The height, which is 0 unless the zone is a level.</summary>
        public double Z { get; }

        /// <summary>In radians: 0 points along +x, and π/2 along +y.</summary>
        public double Heading { get; }

        /// <summary>Whether it walks or climbs.</summary>
        public bool IsMoving { get; }
    }
}
