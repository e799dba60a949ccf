(document (object (pair key: (_) @_key value: (array (object) @value) (#eq? @_key "\"cells\""))))
(document (object (pair key: (_) @key value: (_) @value (#not-eq? @key "\"cells\""))))
