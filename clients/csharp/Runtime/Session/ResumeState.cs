#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;

namespace Zoneline
{
    /// <summary>All that it takes to go on with a session on a new connection.</summary>
    internal sealed class ResumeState
    {
        private const string Format = "zoneline-session-1";
        private const int MaxEndpoints = 64;

        private string[] _endpoints = Array.Empty<string>();

        public ResumeState(string url)
        {
            FirstUrl = Endpoint.Parse(url);
            LastGoodUrl = FirstUrl.AbsoluteUri;
        }

        public Uri FirstUrl { get; }

        public string LastGoodUrl { get; set; }

        public string Token { get; private set; } = "";

        /// <summary>Lives as long as the token, so that a lost reply does not use the token up.</summary>
        public byte[] AttemptId { get; private set; } = RequestIds.Random();

        public static ResumeState Parse(string saved)
        {
            var (lines, attemptId) = (saved.Split('\n'), new byte[RequestIds.Length]);
            if (lines.Length < 4 || lines[0] != Format || lines[2] == ""
                || !Convert.TryFromBase64String(lines[3], attemptId, out _))
            {
                throw new ArgumentException("this is not a saved session", nameof(saved));
            }
            var state = new ResumeState(lines[1]) { Token = lines[2], AttemptId = attemptId };
            state.SetEndpoints(lines.Skip(4));
            return state;
        }

        public string Save()
        {
            var head = new[] { Format, FirstUrl.AbsoluteUri, Token, Convert.ToBase64String(AttemptId) };
            return string.Join("\n", head.Concat(_endpoints));
        }

        /// <summary>An empty one leaves the token as it was.</summary>
        public void SetToken(string token)
        {
            if (token != "") (Token, AttemptId) = (token, RequestIds.Random());
        }

        public void SetEndpoints(IEnumerable<string> urls) => _endpoints = urls.Take(MaxEndpoints).ToArray();

        /// <summary>Tries go round all the endpoints, from the one that worked last.</summary>
        public string UrlOfTry(int tries)
        {
            var urls = new[] { LastGoodUrl, FirstUrl.AbsoluteUri }.Concat(_endpoints).Distinct().ToArray();
            return urls[tries % urls.Length];
        }
    }
}
