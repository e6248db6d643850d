# Replaces the game's processes one at a time, while the matches go on.
# It stops at the first that does not become ready, and the others then run on as they were.
set -eu
cd "$(dirname "$0")"

games=$(docker compose config --services | grep '^game-')
docker compose build $games
for game in $games; do
  docker compose up --detach --no-deps --wait "$game"
done
