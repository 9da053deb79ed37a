// The replay viewer. A position is a game, a round, and how many of its moves have been made.

const viewer = { game: null, steps: [], step: 0, seat: null, timer: null };

const stepOf = (round, move) => viewer.steps.findIndex(([r, m]) => r === round && m === move);
const within = (value, low, high) => Math.max(low, Math.min(high, Math.trunc(value) || 0));
const linkTo = (game, r, made, seat) => `#game=${game.number}&round=${r + 1}&move=${made}${seat === null ? "" : `&seat=${seat}`}`;

function openGame(game, seat = null) {
  pause();
  pickGame(game);
  $("absent").hidden = true;
  const seats = game.players.map((name, place) => new Option(`Only ${nameInText(name)}’s`, place));
  fill($("seat"), game.seat === undefined ? [new Option("All cups", ""), seats] : seats[game.seat]);
  const steps = stepsOf(game);
  Object.assign(viewer, { game, steps, step: 0, seat: game.seat ?? seat });
  $("position").max = steps.length - 1;
  const chip = (_, r) => Object.assign(make("button", `${r + 1}`), { onclick: () => go(stepOf(r, 0)) });
  fill($("rounds"), game.rounds.map(chip));
  drawMistakes(game, viewer.seat);
}

function draw() {
  const { game, seat, step, steps } = viewer;
  const [r, made] = steps[step];
  const scene = sceneAt(game, steps[step], seat);
  const { round, moves, end, open } = scene;
  const known = (move) => ({
    chance: move.chances?.[seat ?? move.seat],
    truth: open && (end || !move.now) ? truthOf(move, moves) : null,
    ...(isKnownTo(seat, move.seat) && { note: move.note, review: move.review }),
  });
  drawScene($("viewer").querySelector(".felt"), game, scene);
  drawReasoning(game, moves, seat);
  const whose = seat === null ? "the bidder’s seat" : `the seat of ${nameInText(game.players[seat])}`;
  fill(
    $("moves"),
    make("h3", drawRoundTitle(r, round), make("small", `chances from ${whose}`)),
    make("ol", moves.map((move) => drawMove(game.players[move.seat], move, known(move)))),
    made === 0 && make("p.quiet", drawName(game.players[scene.turn]), " opens."),
    end && drawEnding(end),
  );
  $("moves").scrollTop = $("moves").scrollHeight;
  [...$("rounds").children].forEach((chip, place) => chip.setAttribute("aria-current", place === r));
  scrollToChip($("rounds").children[r]);
  $("seat").value = seat ?? "";
  $("position").value = step;
  $("position").setAttribute("aria-valuetext", `Round ${r + 1}, move ${made}`);
  $("link").hash = linkTo(game, r, made, seat);
}

function show(step) {
  viewer.step = within(step, 0, viewer.steps.length - 1);
  draw();
}

function go(step) {
  pause();
  show(step);
  history.replaceState(null, "", $("link").hash);
}

function pause() {
  clearTimeout(viewer.timer);
  viewer.timer = null;
  $("play").textContent = "Play";
}

function playOn() {
  const last = viewer.steps.length - 1;
  go(viewer.step === last ? 0 : viewer.step + 1);
  if (viewer.step === last) return;
  $("play").textContent = "Pause";
  viewer.timer = setTimeout(playOn, viewer.steps[viewer.step + 1][1] === 0 ? REVEAL_MS : MOVE_MS);
}

function playOrPause() {
  if (viewer.timer === null) playOn();
  else go(viewer.step);
}

function skipRound(by) {
  const [round, move] = viewer.steps[viewer.step];
  const wanted = Math.max(0, round + (by < 0 && move > 0 ? 0 : by));
  go(wanted < viewer.game.rounds.length ? stepOf(wanted, 0) : viewer.steps.length);
}

function seeFrom(seat) {
  viewer.seat = viewer.game.seat ?? (seat < viewer.game.players.length ? seat : null);
  drawMistakes(viewer.game, viewer.seat);
  go(viewer.step);
}

function onKey(key, event) {
  const { top, bottom } = $("viewer").getBoundingClientRect();
  if (event.target.matches(".scrolls") || top > innerHeight || bottom < 0) return;
  const move = (by) => (event.shiftKey ? skipRound(by) : go(viewer.step + by));
  const action = {
    arrowleft: () => move(-1),
    arrowright: () => move(1),
    p: playOrPause,
    v: () => seeFrom((viewer.seat ?? -1) + 1),
  }[key];
  const typingAName = event.target.matches("#entrant") && event.key.length === 1;
  if (!action || typingAName) return;
  event.preventDefault();
  // Firefox lets a list that has the focus act on the key all the same.
  if (event.target.matches("select")) offerFocus($("viewer"));
  action();
}

function startViewer() {
  startPicker((game) => {
    openGame(game);
    go(0);
  });
  $("seat").onchange = () => seeFrom($("seat").value === "" ? Infinity : Number($("seat").value));
  $("back").onclick = () => go(viewer.step - 1);
  $("forward").onclick = () => go(viewer.step + 1);
  $("play").onclick = playOrPause;
  // Browsers ration changes of address, so a drag makes only one.
  $("position").oninput = () => {
    pause();
    show($("position").value);
  };
  $("position").onchange = () => go($("position").value);
  onShortcut(onKey);
  $("viewer").hidden = false;
  const leaders = [...document.querySelectorAll(".board tbody bdi")].slice(0, 2);
  const ofLeaders = (game) => leaders.every((name) => game.players.includes(name.textContent));
  openGame(GAMES.filter(passesFilter).find(ofLeaders) ?? GAMES[0]);
  show(0);
}

if ($("held")) $("held").textContent = GAMES.length.toLocaleString("en");
if (GAMES.length > 0) startViewer();
