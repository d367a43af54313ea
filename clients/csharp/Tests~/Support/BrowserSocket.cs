using System.Diagnostics;
using Zoneline.Tests;

namespace Zoneline;

/// <summary>Stands in for Unity's binding: each call goes to the real Zoneline.jslib, in Node.</summary>
internal sealed class BrowserSocket : IDisposable
{
    private static Process s_node;

    public BrowserSocket() =>
        s_node = Programs.Start(Programs.Package, "node", "--experimental-websocket Tests~/Support/jslib-host.mjs");

    public static int ZonelineOpen(string url) => Call("Open", 0, System.Text.Encoding.UTF8.GetBytes(url), 0, 0);

    public static int ZonelineHasOpened(int id) => Call("HasOpened", id, [], 0, 0);

    public static void ZonelineSend(int id, byte[] bytes, int offset, int count) =>
        Call("Send", id, bytes, offset, count);

    // In small parts, so that messages are split.
    public static int ZonelineReceive(int id, byte[] bytes, int offset, int count) =>
        Call("Receive", id, bytes, offset, Math.Min(count, 700));

    public static void ZonelineClose(int id) => Call("Close", id, [], 0, 0);

    public void Dispose() => Programs.End(s_node);

    private static int Call(string name, int id, byte[] bytes, int offset, int count)
    {
        var length = name == "Open" ? bytes.Length : offset + count;
        s_node.StandardInput.WriteLine($"{name} {id} {offset} {count} {Convert.ToBase64String(bytes, 0, length)}");
        var answer = (s_node.StandardOutput.ReadLine() ?? throw new Exception(s_node.StandardError.ReadToEnd())).Split(' ');
        Convert.FromBase64String(answer[1]).CopyTo(bytes, 0);
        return int.Parse(answer[0]);
    }
}
