using System.Buffers.Binary;

namespace Zoneline.Tests;

/// <summary>A client whose servers and clock are the test's, for what happens only by chance.</summary>
internal sealed class Script
{
    private readonly Queue<Peer> _dialled = new();
    private double _now;

    public Script(ClientOptions options = null)
    {
        options ??= new();
        options.Now = () => _now;
        options.Transport = uri =>
        {
            _dialled.Enqueue(new(this, uri));
            return _dialled.Last();
        };
        Client = new(options);
        Events = Record(Client);
    }

    public Client Client { get; }

    public List<string> Events { get; }

    public int Dialled => _dialled.Count;

    /// <summary>A client in the game, with the resume token `first`.</summary>
    public static (Script Script, Client Client, Peer Peer) Game(
        ClientOptions options = null, string url = "home:1", S_ZoneEntered zone = null)
    {
        var script = new Script(options);
        var connecting = script.Client.ConnectAsync(url);
        var peer = script.Accept();
        Done(connecting);
        var entering = script.Client.EnterAsync("Ann");
        peer.Answer(new S_EnterGameRes { CharacterId = 5, ResumeToken = "first" });
        peer.DescribeWorld(zone);
        peer.Answer(new S_InventorySnapshot { Revision = 1 });
        Equal(5ul, Done(entering));
        return (script, script.Client, peer);
    }

    public void Pass(double ms)
    {
        _now += ms;
        Client.Poll();
    }

    /// <summary>Lets time pass until the client connects.</summary>
    public Peer Accept()
    {
        for (var waited = 0; _dialled.Count == 0 && waited < 60_000; waited += 50) Pass(50);
        Client.Poll();
        return _dialled.Dequeue();
    }
}

/// <summary>One connection of a <see cref="Script"/>.</summary>
internal sealed class Peer(Script script, Uri url) : ITransport
{
    private readonly ByteQueue _toClient = new();
    private bool _isCut;

    public Uri Url => url;

    public bool IsOpen => true;

    public bool IsDisposed { get; private set; }

    public Queue<Frame> Unread { get; } = new();

    public static byte[] Bytes(FramedMessage message, uint id = 0) =>
        new FrameCodec().Encode(new(message, id)).ToArray();

    public void Send(ArraySegment<byte> frame)
    {
        var message = Opcodes.Create((Opcode)BinaryPrimitives.ReadUInt16LittleEndian(frame[4..]));
        new ProtoReader().Read(frame[10..], message);
        Unread.Enqueue(new(message, BinaryPrimitives.ReadUInt32LittleEndian(frame[6..])));
    }

    public int Receive(ArraySegment<byte> buffer) =>
        _isCut && _toClient.Count == 0 ? throw new IOException("cut") : _toClient.MoveTo(buffer);

    public void Dispose() => IsDisposed = true;

    /// <summary>The frames that are neither pings nor lag echoes.</summary>
    public IEnumerable<Frame> Requests() => Unread.Where(it => it.Message is not (C_PingReq or C_LagEchoInput));

    public Frame Read()
    {
        var frame = Requests().First();
        while (Unread.Dequeue().Message != frame.Message) { }
        return frame;
    }

    public void Write(ReadOnlySpan<byte> bytes)
    {
        _toClient.Add(bytes);
        script.Client.Poll();
    }

    public void Write(FramedMessage message, uint id = 0) => Write(Bytes(message, id));

    /// <returns>The request.</returns>
    public Frame Answer(FramedMessage reply)
    {
        var request = Read();
        Write(reply, request.Id);
        return request;
    }

    /// <returns>The request.</returns>
    public C_ResumeReq LetIn(string newToken = "")
    {
        var request = Answer(new S_ResumeRes { ResumeToken = newToken });
        DescribeWorld();
        return (C_ResumeReq)request.Message;
    }

    public void DescribeWorld(S_ZoneEntered zone = null)
    {
        Write(zone ?? new() { Zone = url.Host, Visit = 1, TickHz = 20, You = new() { EntityId = 1 } });
        Write(new S_InventorySnapshot { Revision = 1 });
    }

    public void Dismiss(ErrorCode code, bool mayResume) =>
        Write(new S_Error { Code = code, Closing = true, MayResume = mayResume });

    public void Redirect(string to, string ticket = "ticket")
    {
        Write(new S_Redirect { Url = to, Ticket = ticket });
        Dismiss(ErrorCode.Redirected, mayResume: true);
    }

    public void Cut()
    {
        _isCut = true;
        script.Client.Poll();
    }
}
