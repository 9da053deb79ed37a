rules: {dice: 2, ones: double, open_on_ones: true, talk: true}
isolation: none
limits: {move: 60s}
