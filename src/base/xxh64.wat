;; XXH64 with seed 0, over input that arrives a page of memory at a time. It stands in for the
;; xxhash-wasm package, against which it is tested, at a third of the bytes in a page's bundle.
(module
  (memory (export "memory") 1)
  (global $P1 i64 (i64.const 0x9e3779b185ebca87))
  (global $P2 i64 (i64.const 0xc2b2ae3d27d4eb4f))
  (global $P3 i64 (i64.const 0x165667b19e3779f9))
  (global $P4 i64 (i64.const 0x85ebca77c2b2ae63))
  (global $P5 i64 (i64.const 0x27d4eb2f165667c5))
  ;; The accumulators, between pieces.
  (global $v1 (mut i64) (i64.const 0))
  (global $v2 (mut i64) (i64.const 0))
  (global $v3 (mut i64) (i64.const 0))
  (global $v4 (mut i64) (i64.const 0))

  (func $round (param $lane i64) (result i64)
    (i64.mul (local.get $lane) (global.get $P2))
    (i64.rotl (i64.const 31)) (i64.mul (global.get $P1)))

  (func $merge (param $hash i64) (param $v i64) (result i64)
    (i64.xor (local.get $hash) (call $round (local.get $v)))
    (i64.mul (global.get $P1)) (i64.add (global.get $P4)))

  ;; Takes in the first `length` bytes of memory, which follow `before` others, a multiple of 32.
  ;; Gives the top 53 bits of the hash of them all.
  (func (export "hash") (param $length i32) (param $before i32) (result f64)
    (local $v1 i64) (local $v2 i64) (local $v3 i64) (local $v4 i64)
    (local $at i32) (local $total i32) (local $hash i64)
    (if (local.get $before)
      (then
        (local.set $v1 (global.get $v1)) (local.set $v2 (global.get $v2))
        (local.set $v3 (global.get $v3)) (local.set $v4 (global.get $v4)))
      (else
        (local.set $v1 (i64.add (global.get $P1) (global.get $P2)))
        (local.set $v2 (global.get $P2))
        (local.set $v4 (i64.sub (i64.const 0) (global.get $P1)))))

    ;; Stripes of 32 bytes. The rounds are written out, since not every engine inlines a call.
    (loop $stripes
      (if (i32.le_u (i32.add (local.get $at) (i32.const 32)) (local.get $length)) (then
        (i64.add (local.get $v1) (i64.mul (i64.load offset=0 (local.get $at)) (global.get $P2)))
        (i64.rotl (i64.const 31)) (i64.mul (global.get $P1)) (local.set $v1)
        (i64.add (local.get $v2) (i64.mul (i64.load offset=8 (local.get $at)) (global.get $P2)))
        (i64.rotl (i64.const 31)) (i64.mul (global.get $P1)) (local.set $v2)
        (i64.add (local.get $v3) (i64.mul (i64.load offset=16 (local.get $at)) (global.get $P2)))
        (i64.rotl (i64.const 31)) (i64.mul (global.get $P1)) (local.set $v3)
        (i64.add (local.get $v4) (i64.mul (i64.load offset=24 (local.get $at)) (global.get $P2)))
        (i64.rotl (i64.const 31)) (i64.mul (global.get $P1)) (local.set $v4)
        (local.set $at (i32.add (local.get $at) (i32.const 32)))
        (br $stripes))))
    (global.set $v1 (local.get $v1)) (global.set $v2 (local.get $v2))
    (global.set $v3 (local.get $v3)) (global.set $v4 (local.get $v4))

    (local.set $total (i32.add (local.get $length) (local.get $before)))
    (if (result i64) (i32.lt_u (local.get $total) (i32.const 32))
      (then (global.get $P5))
      (else
        (i64.rotl (local.get $v1) (i64.const 1))
        (i64.add (i64.rotl (local.get $v2) (i64.const 7)))
        (i64.add (i64.rotl (local.get $v3) (i64.const 12)))
        (i64.add (i64.rotl (local.get $v4) (i64.const 18)))
        (call $merge (local.get $v1)) (call $merge (local.get $v2))
        (call $merge (local.get $v3)) (call $merge (local.get $v4))))
    (i64.add (i64.extend_i32_u (local.get $total))) (local.set $hash)

    ;; The rest, by eight bytes, by four, and by one.
    (loop $words
      (if (i32.le_u (i32.add (local.get $at) (i32.const 8)) (local.get $length)) (then
        (i64.xor (local.get $hash) (call $round (i64.load (local.get $at))))
        (i64.rotl (i64.const 27)) (i64.mul (global.get $P1)) (i64.add (global.get $P4))
        (local.set $hash)
        (local.set $at (i32.add (local.get $at) (i32.const 8)))
        (br $words))))
    (if (i32.le_u (i32.add (local.get $at) (i32.const 4)) (local.get $length)) (then
      (i64.xor (local.get $hash) (i64.mul (i64.load32_u (local.get $at)) (global.get $P1)))
      (i64.rotl (i64.const 23)) (i64.mul (global.get $P2)) (i64.add (global.get $P3))
      (local.set $hash)
      (local.set $at (i32.add (local.get $at) (i32.const 4)))))
    (loop $bytes
      (if (i32.lt_u (local.get $at) (local.get $length)) (then
        (i64.xor (local.get $hash) (i64.mul (i64.load8_u (local.get $at)) (global.get $P5)))
        (i64.rotl (i64.const 11)) (i64.mul (global.get $P1)) (local.set $hash)
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $bytes))))

    ;; The avalanche.
    (i64.xor (local.get $hash) (i64.shr_u (local.get $hash) (i64.const 33)))
    (i64.mul (global.get $P2)) (local.set $hash)
    (i64.xor (local.get $hash) (i64.shr_u (local.get $hash) (i64.const 29)))
    (i64.mul (global.get $P3)) (local.set $hash)
    (i64.xor (local.get $hash) (i64.shr_u (local.get $hash) (i64.const 32)))
    (i64.shr_u (i64.const 11)) (f64.convert_i64_s)))
