#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>A zone's walls and fences, and how they stop a body.</summary>
    internal sealed class Terrain
    {
        /// <summary>How far short of a wall the server stops a body.</summary>
        private const double WallGap = 0.02;
        private const int MaxTilesOfALine = 1 << 20;

        private readonly double _left, _top, _width, _height;
        private readonly long[] _runEnds;
        private readonly Dictionary<double, Area[]> _fencesByLeft, _fencesByTop;

        public Terrain(S_ZoneEntered zone)
        {
            var bounds = zone.Bounds ?? new();
            (_left, _top, _width, _height) = (bounds.Left, bounds.Top, bounds.Width, bounds.Height);
            if (zone.IsLevel)
            {
                // A level's bounds may cut through tiles.
                var (right, bottom) = (Math.Ceiling(_left + _width), Math.Ceiling(_top + _height));
                (_left, _top) = (Math.Floor(_left), Math.Floor(_top));
                (_width, _height) = (right - _left, bottom - _top);
            }
            long end = 0;
            _runEnds = zone.WallRuns.Select(run => end += run).ToArray();
            _fencesByLeft = Grouped(zone.Fences.Where(fence => fence.Height > 0), fence => fence.Left);
            _fencesByTop = Grouped(zone.Fences.Where(fence => fence.Width > 0), fence => fence.Top);
        }

        /// <summary>The doors that are shut, which cover whole tiles.</summary>
        public Area[] Barriers { get; set; } = Array.Empty<Area>();

        public bool IsOpen(double x, double y)
        {
            var (column, row) = (x - _left, y - _top);
            if (!(column >= 0 && column < _width && row >= 0 && row < _height)) return false;
            foreach (var area in Barriers)
            {
                if (Spans(area.Left, area.Width, x) && Spans(area.Top, area.Height, y)) return false;
            }
            var tile = (long)row * (long)_width + (long)column;
            var (run, beyond) = (0, _runEnds.Length);
            while (run < beyond)
            {
                var middle = (run + beyond) / 2;
                (run, beyond) = _runEnds[middle] <= tile ? (middle + 1, beyond) : (run, middle);
            }
            return run % 2 == 0 || run == _runEnds.Length;
        }

        /// <summary>Where a body that walks the line stops, unless the line is clear.</summary>
        public (double X, double Y)? FirstStop(BodyPose from, BodyPose to, bool mindsWalls)
        {
            var (dx, dy) = (to.X - from.X, to.Y - from.Y);
            var (lastColumn, lastRow) = (Math.Floor(to.X), Math.Floor(to.Y));
            var (column, row) = (Math.Floor(from.X), Math.Floor(from.Y));
            var steps = Math.Abs(lastColumn - column) + Math.Abs(lastRow - row);
            for (var step = 0; step < steps && step < MaxTilesOfALine; step++)
            {
                var (sideX, sideY) = (column + (dx > 0 ? 1 : 0), row + (dy > 0 ? 1 : 0));
                var across = column == lastColumn ? double.PositiveInfinity : (sideX - from.X) / dx;
                var down = row == lastRow ? double.PositiveInfinity : (sideY - from.Y) / dy;
                var isDown = down < across;
                if (isDown) row += dy > 0 ? 1 : -1;
                else column += dx > 0 ? 1 : -1;
                var isFenced = isDown ? IsFenced(true, sideY, column) : IsFenced(false, sideX, row);
                if (isFenced || (mindsWalls && !IsOpen(column, row)))
                {
                    var gap = WallGap / Math.Sqrt(dx * dx + dy * dy);
                    var share = Math.Max(0, Math.Min(across, down) - gap);
                    return (from.X + dx * share, from.Y + dy * share);
                }
            }
            return null;
        }

        private static Dictionary<double, Area[]> Grouped(
            IEnumerable<Area> fences, Func<Area, double> line) =>
            fences.GroupBy(line).ToDictionary(group => group.Key, group => group.ToArray());

        private static bool Spans(double start, double length, double at) =>
            at >= start && at < start + length;

        /// <summary>Whether a fence runs along this line of the grid, beside this tile.</summary>
        private bool IsFenced(bool isHorizontal, double line, double tile)
        {
            var byLine = isHorizontal ? _fencesByTop : _fencesByLeft;
            if (!byLine.TryGetValue(line, out var fences)) return false;
            foreach (var it in fences)
            {
                var (start, length) = isHorizontal ? (it.Left, it.Width) : (it.Top, it.Height);
                if (Spans(start, length, tile)) return true;
            }
            return false;
        }
    }
}
