// Where the token is kept: for this tab alone, unless the user asks to stay signed in.

const KEY = "tegata-token";

/** Return the token of a link that ends in #token=..., and take it out of the address bar. */
export function takeFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token;
}

export const recall = () => withStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));

export function keep(token, lasting) {
  forget();
  withStorage(() => (lasting ? localStorage : sessionStorage).setItem(KEY, token));
}

export function forget() {
  withStorage(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(KEY)));
}

/** A browser that blocks cookies also blocks storage. The token then lasts until the page is left. */
function withStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
