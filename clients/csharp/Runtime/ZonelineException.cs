#nullable enable

using System;
using Zoneline.Proto;

namespace Zoneline
{
    /// <summary>Why a call failed, or why the client ended.</summary>
    public sealed class ZonelineException : Exception
    {
        internal ZonelineException(ErrorCode code, string message, Exception? cause = null)
            : base(message == "" ? code.ToString() : message, cause) => Code = code;

        /// <summary>The server's code, or one of the client's own. Later servers add codes.</summary>
        public ErrorCode Code { get; }
    }
}
