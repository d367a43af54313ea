#nullable enable

using System.Collections.Generic;

namespace Zoneline.Proto
{
    /// <summary>Objects that are free to be used again.</summary>
    internal sealed class Pool<T> where T : class
    {
        private const int MaxKept = 1 << 14;

        private readonly Stack<T> _free = new();

        public T? Take() => _free.Count > 0 ? _free.Pop() : null;

        public void Give(T item)
        {
            if (_free.Count < MaxKept) _free.Push(item);
        }
    }
}
