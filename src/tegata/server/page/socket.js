// One live attempt over the server's WebSocket, where each message gets one answer.

import { ApiError, unreachable } from "./errors.js";

const PATIENCE_MS = 20_000;

export class Socket {
  #socket;
  #opened;
  #inbox = [];
  #wake = () => {};

  /** `onRefused` is called if the server does not know the opening's token. */
  constructor(opening, onRefused) {
    const address = new URL("v1/live", document.baseURI);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(address));
    this.#opened = new Promise((resolve) => (socket.onopen = resolve));
    this.#opened.then(() => socket.send(JSON.stringify(opening)));
    socket.onclose = () => this.#deliver({ error: unreachable() });
    socket.onmessage = ({ data }) => {
      const { error, ...answer } = JSON.parse(data);
      if (error?.code === "unauthorized") onRefused();
      this.#deliver(error ? { error: new ApiError(error.code, error.message, error.retry_after) } : answer);
    };
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Send a frame or a word. Return the answer, which holds an ApiError as `error` if it is one. */
  async ask(message) {
    this.#opened.then(() => this.isOpen && this.#socket.send(message));
    if (!this.#inbox.length) {
      const patience = setTimeout(() => this.close(), PATIENCE_MS);
      await new Promise((resolve) => (this.#wake = resolve));
      clearTimeout(patience);
    }
    return this.#inbox.shift();
  }

  close() {
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#deliver({ error: unreachable() }); // The closing handshake may take long.
  }

  #deliver(answer) {
    this.#inbox.push(answer);
    this.#wake();
  }
}
