#nullable enable

using System;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>Converts between Zoneline's axes and an engine's.</summary>
    public sealed class Axes
    {
        private const double Degrees = 180 / Math.PI;

        private readonly bool _is3D;
        // The engine's units for one of Zoneline's, along x and y.
        private readonly double _alongX, _alongY;
        private readonly Func<double, double> _rotation;

        private Axes(bool is3D, double alongX, double alongY, Func<double, double> rotation) =>
            (_is3D, _alongX, _alongY, _rotation) = (is3D, alongX, alongY, rotation);

        /// <summary>
        /// (-x, z, y). Unity is left-handed, and glTFast and UnityGLTF mirror X. A rotation is in
        /// degrees about Y, for a model that faces +Z.
        /// </summary>
        public static Axes Unity3D { get; } = new(true, -1, 1, heading => heading * Degrees - 90);

        /// <summary>
        /// (x, z, y), as in glTF. A rotation is in radians about Y, for a model that faces -Z.
        /// </summary>
        public static Axes Godot3D { get; } = new(true, 1, 1, heading => -heading - Math.PI / 2);

        /// <summary>(x, -y). A rotation is in degrees about Z, for a sprite that faces +X.</summary>
        public static Axes Unity2D(float unitsPerTile = 1) =>
            new(false, Positive(unitsPerTile), -unitsPerTile, heading => -heading * Degrees);

        /// <summary>(x, y). A rotation is in radians, for a sprite that faces +X.</summary>
        public static Axes Godot2D(float pixelsPerTile) =>
            new(false, Positive(pixelsPerTile), pixelsPerTile, heading => heading);

        /// <summary>The engine's position for a pose. In 2D its Z is 0.</summary>
        public (float X, float Y, float Z) PositionOf(BodyPose pose)
        {
            var (x, y) = ((float)(pose.X * _alongX), (float)(pose.Y * _alongY));
            return _is3D ? (x, (float)pose.Z, y) : (x, y, 0);
        }

        /// <summary>The engine's angle for a pose's heading.</summary>
        public float RotationOf(BodyPose pose) => (float)_rotation(pose.Heading);

        /// <summary>The point at one of the engine's positions. In 2D it has no height.</summary>
        public Point PointAt(float x, float y, float z = 0) =>
            new() { X = (float)(x / _alongX), Y = (float)((_is3D ? z : y) / _alongY), Z = _is3D ? y : null };

        /// <summary>The heading along one of the engine's directions, to steer by.</summary>
        public float HeadingAlong(float x, float y, float z = 0) =>
            (float)Math.Atan2((_is3D ? z : y) / _alongY, x / _alongX);

        private static float Positive(float scale) =>
            scale > 0 ? scale : throw new ArgumentOutOfRangeException(nameof(scale), "it must be over 0");
    }
}
