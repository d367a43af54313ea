using System.Diagnostics;
using System.Text.RegularExpressions;

namespace Zoneline.Tests;

/// <summary>A real server process on loopback, with the demo world.</summary>
internal sealed class Server : IDisposable
{
    private static readonly string Binary = Environment.GetEnvironmentVariable("ZONELINE_BIN");
    private static Server s_shared;

    private readonly TemporaryFolder _folder = new();
    private readonly Dictionary<string, string> _addresses = [];
    private readonly string _flags;
    private Process _process;

    /// <param name="accounts">Further lines for the table of that name.</param>
    public Server(string accounts = "", string flags = "")
    {
        _flags = flags;
        Programs.Run(_folder.Name, Binary, "init world");
        var file = _folder["world/world.toml"];
        File.WriteAllText(file, File.ReadAllText(file).Replace("[accounts]\n", $"[accounts]\n{accounts}\n"));
        Launch();
    }

    /// <summary>For the tests that leave the world as it is.</summary>
    public static Server Shared => s_shared ??= new();

    public string Pin { get; private set; }

    public static void StopShared() => s_shared?.Dispose();

    public string Url(string scheme = "tcp") =>
        $"{scheme}://{_addresses[scheme.StartsWith("ws") ? "http" : "game"]}";

    public void Admin(string words) =>
        Programs.Run(_folder.Name, Binary, $"admin --admin {_addresses["admin"]} {words}");

    /// <summary>Kills it, and starts it on new ports with the same database.</summary>
    public void Restart()
    {
        Programs.End(_process);
        Launch();
    }

    public void Dispose()
    {
        Programs.End(_process);
        _folder.Dispose();
    }

    private static string Field(string line, string name) =>
        Regex.Match(line, $"\"{name}\":\"([^\"]*)").Groups[1].Value;

    private void Launch()
    {
        const string Ports = "--listen 127.0.0.1:0 --http 127.0.0.1:0 --admin 127.0.0.1:0";
        var process = _process =
            Programs.Start(_folder.Name, Binary, $"{Ports} --config world --log-format json {_flags}");
        using var deadline = new Timer(_ => process.Kill(), null, 120_000, Timeout.Infinite);
        for (var log = ""; process.StandardError.ReadLine() is var line; log += $"{line}\n")
        {
            if (line == null) throw new Exception($"the server did not start:\n{log}");
            if (Field(line, "message") == "listening") _addresses[Field(line, "endpoint")] = Field(line, "address");
            if (!Field(line, "message").StartsWith("the world is running")) continue;
            Pin = Field(line, "pin");
            new Thread(() => process.StandardError.BaseStream.CopyTo(Stream.Null)) { IsBackground = true }.Start();
            return;
        }
    }
}
