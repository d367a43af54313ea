using System.Diagnostics;

namespace Zoneline.Tests;

/// <summary>Other processes, and folders for them.</summary>
internal static class Programs
{
    /// <summary>The package's folder, in which `test` starts the runner.</summary>
    public static readonly string Package = Directory.GetCurrentDirectory();

    public static Process Start(string folder, string program, string arguments)
    {
        var start = new ProcessStartInfo(program, arguments)
        {
            WorkingDirectory = folder,
            UseShellExecute = false,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        start.Environment["ZONELINE_ADMIN_TOKEN"] = "a-token-for-tests-only";
        start.Environment["NUGET_PACKAGES"] = Path.Combine(folder, ".packages");
        return Process.Start(start);
    }

    /// <returns>Its standard output.</returns>
    public static string Run(string folder, string program, string arguments)
    {
        using var process = Start(folder, program, arguments);
        var (output, errors) = (process.StandardOutput.ReadToEndAsync(), process.StandardError.ReadToEndAsync());
        if (!process.WaitForExit(600_000)) End(process);
        True(process.ExitCode == 0, $"{output.Result}{errors.Result}The success of {program} {arguments}");
        return output.Result;
    }

    public static void End(Process process)
    {
        if (!process.HasExited) process.Kill();
        process.WaitForExit();
    }
}

internal sealed class TemporaryFolder : IDisposable
{
    public string Name { get; } =
        Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"zoneline-{Guid.NewGuid():N}")).FullName;

    public string this[string file] => Path.Combine(Name, file);

    public void Dispose() => Directory.Delete(Name, recursive: true);
}
