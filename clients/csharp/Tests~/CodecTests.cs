namespace Zoneline.Tests;

internal static class CodecTests
{
    public static void EveryMessageHasTheBytesThatProtobufjsGivesIt()
    {
        True(Specimens.All.Length > 150);
        foreach (var (message, base64) in Specimens.All)
        {
            var decoded = (ProtoMessage)Activator.CreateInstance(message.GetType());
            new ProtoReader().Read(Convert.FromBase64String(base64), decoded);
            Equal((message, base64, base64), (message, Base64(message), Base64(decoded)));
        }
    }

    public static void ARecycledUpdateKeepsNothingOfTheOneBefore()
    {
        var (spares, update) = (new Spares(), new S_WorldUpdate());
        var full = Specimens.All.Single(it => it.Message is S_WorldUpdate).Base64;
        var sparse = Base64(new S_WorldUpdate { Appeared = { new() { Status = new() { Effects = { new() } } } } });
        foreach (var base64 in new[] { full, sparse, full, "" })
        {
            new ProtoReader().Read(Convert.FromBase64String(base64), update.Clear(spares), spares);
            Equal(base64, Base64(update));
            Equal(base64, Base64(new S_WorldUpdate().CopyFrom(update, spares)));
        }
    }

    public static void DamagedBytesDecodeOrAreInvalidData()
    {
        var (random, refused) = (new Random(1), 0);
        foreach (var (message, base64) in Specimens.All.Where(it => it.Base64 != ""))
        {
            for (var round = 0; round < 20; round++)
            {
                var bytes = Convert.FromBase64String(base64);
                bytes[random.Next(bytes.Length)] = (byte)random.Next(256);
                var cut = new ArraySegment<byte>(bytes, 0, bytes.Length - round % 2);
                try
                {
                    new ProtoReader().Read(cut, (ProtoMessage)Activator.CreateInstance(message.GetType()));
                }
                catch (InvalidDataException)
                {
                    refused++;
                }
            }
        }
        True(refused > 1000);
    }

    public static void UnknownFieldsAreSkippedAndListsNeedNotBePacked()
    {
        byte[] unknown = [0xF8, 7, 1, 0xF9, 7, 1, 2, 3, 4, 5, 6, 7, 8, 0xFA, 7, 1, 9, 0xFD, 7, 1, 2, 3, 4];
        var update = new S_WorldUpdate();
        new ProtoReader().Read((byte[])[0x20, 7, .. unknown, 0x20, 8], update);
        Equal("7 8", Joined(update.Removed));
    }

    public static void AOneofHoldsOneMemberAndAnOptionalZeroIsSent()
    {
        var act = new C_ActReq { Attack = 4, MoveTo = new() { Z = 0 } };
        var copy = (C_ActReq)FrameCodec.Copy(act);
        Equal((null, 0f), (copy.Attack, copy.MoveTo.Z));
    }

    public static void NamesAreKeptUpToABound()
    {
        var cache = new StringCache();
        var first = cache.Find("Wolf"u8);
        True(ReferenceEquals(first, cache.Find("Wolf"u8)));
        for (var at = 0; at < 40_000; at++) Equal($"é{at}", cache.Find(System.Text.Encoding.UTF8.GetBytes($"é{at}")));
        True(!ReferenceEquals(first, cache.Find("Wolf"u8)));
    }

    public static void UrlsGetTheirDefaultsAndMistakesAreRefused()
    {
        Equal("tcp://localhost:7777/", Endpoint.Parse("localhost:7777").AbsoluteUri);
        Equal("ws://[::1]/ws", Endpoint.Parse("ws://[::1]").AbsoluteUri);
        Equal((443, "/game/ws"), (Endpoint.Parse("WSS://a/game/ws").Port, Endpoint.Parse("WSS://a/game/ws").AbsolutePath));
        string[] wrong = ["localhost", "quic://a:1", "tls://:1", "a:99999", "tls://a:1#pin=12", $"a:1#pin={new string('0', 64)}"];
        foreach (var url in wrong) Has(url, Throws<ArgumentException>(() => Endpoint.Parse(url)).Message);
    }

    private static string Base64(ProtoMessage message)
    {
        var writer = new ProtoWriter();
        message.WriteTo(writer);
        return Convert.ToBase64String(writer.Written);
    }
}
