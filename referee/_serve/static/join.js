$("join").onsubmit = async (event) => {
  event.preventDefault();
  const button = $("join").querySelector("button");
  button.disabled = true;
  try {
    location.assign((await post("join", new FormData($("join")))).path);
  } catch (error) {
    fill($("problem"), error.message);
  }
  button.disabled = false;
};
