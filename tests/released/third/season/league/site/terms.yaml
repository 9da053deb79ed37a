rules: {dice: 2, open_on_ones: true, talk: true}
seats: 2
isolation: none
limits: {move: 60s, startup: 10s, bank: 0s, memory: 512MB, line: 64kB, stderr: 64kB}
install_requirements: false
