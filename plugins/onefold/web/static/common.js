export const $ = (selector) => document.querySelector(selector);

// Airflow has a way out of its own.
$("#logout").hidden = window !== top;

export function complain(message) {
  $("#problem").textContent = message;
}

// Resolves to the response, or to nothing once the problem is on the page.
export async function request(address, body, type = "application/json") {
  const post = body && { method: "POST", body, headers: { "Content-Type": type } };
  try {
    const response = await fetch(address, post);
    if (response.ok) return response;
    if (response.status === 401) location.reload(); // to the login, and back
    complain((await response.json()).detail);
  } catch {
    complain("The server did not answer. Try again.");
  }
}
