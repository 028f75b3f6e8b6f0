// What goes wrong between the page and the server.

/** A refusal or a failure, with words for the user. `retryAfter` is in seconds, or 0. */
export class ApiError extends Error {
  constructor(code, message, retryAfter = 0) {
    super(message);
    Object.assign(this, { code, retryAfter });
  }
}

export const unreachable = () =>
  new ApiError("unreachable", "The server does not answer. Check the connection and try again.");
