// The browser's WebSocket, for WebGlTransport.cs. That polls, so nothing here calls into C#.
// It keeps to ES5 and ASCII, which is all that the Emscripten of some Unity versions takes.

var ZonelineLibrary = {
  $zoneline: { links: {}, lastId: 0, maxWaitingBytes: 4194304 },

  ZonelineOpen: function (url) {
    var link = { socket: null, hasOpened: false, isOver: false, chunks: [], unread: 0 };
    zoneline.links[++zoneline.lastId] = link;
    try {
      link.socket = new WebSocket(UTF8ToString(url));
    } catch (error) {
      console.error(error);
      link.isOver = true;
      return zoneline.lastId;
    }
    link.socket.binaryType = "arraybuffer";
    link.socket.onopen = function () {
      link.hasOpened = true;
    };
    link.socket.onclose = link.socket.onerror = function () {
      link.isOver = true;
    };
    link.socket.onmessage = function (event) {
      // A hidden tab does not poll. Its client resumes when it is shown again.
      if (typeof event.data === "string" || link.unread > zoneline.maxWaitingBytes) {
        link.isOver = true;
        link.socket.close();
      }
      if (link.isOver) return;
      link.chunks.push(new Uint8Array(event.data));
      link.unread += event.data.byteLength;
    };
    return zoneline.lastId;
  },

  ZonelineHasOpened: function (id) {
    return zoneline.links[id].hasOpened ? 1 : 0;
  },

  ZonelineSend: function (id, bytes, offset, count) {
    var link = zoneline.links[id];
    if (link.socket.readyState !== WebSocket.OPEN) return;
    if (link.socket.bufferedAmount > zoneline.maxWaitingBytes) link.isOver = true;
    var start = (bytes >>> 0) + offset;
    // A copy, since a socket takes no view of memory that is shared between threads.
    if (!link.isOver) link.socket.send(HEAPU8.slice(start, start + count));
  },

  // Returns how many bytes it has copied, or -1 after the last ones of a closed socket.
  ZonelineReceive: function (id, bytes, offset, count) {
    var link = zoneline.links[id];
    var copied = 0;
    while (copied < count && link.chunks.length > 0) {
      var chunk = link.chunks[0];
      var part = chunk.subarray(0, count - copied);
      HEAPU8.set(part, (bytes >>> 0) + offset + copied);
      copied += part.length;
      if (part.length < chunk.length) link.chunks[0] = chunk.subarray(part.length);
      else link.chunks.shift();
    }
    link.unread -= copied;
    return copied === 0 && link.isOver ? -1 : copied;
  },

  ZonelineClose: function (id) {
    var link = zoneline.links[id];
    delete zoneline.links[id];
    link.isOver = true;
    if (link.socket) link.socket.close();
  },
};

autoAddDeps(ZonelineLibrary, "$zoneline");
mergeInto(LibraryManager.library, ZonelineLibrary);
