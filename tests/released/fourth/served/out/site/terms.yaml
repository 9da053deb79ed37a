rules: {dice: 2}
seats: 2
isolation: sandbox
limits: {move: 1s, startup: 10s, bank: 0s, memory: 512MB, line: 64kB, stderr: 64kB}
install_requirements: false
