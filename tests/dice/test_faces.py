from service.dice.faces import server_faces


def test_a_face_depends_on_its_index_and_not_on_how_throws_are_split():
    whole = server_faces(b"seed", "", "damage", 6, 0, 200)
    assert set(whole) == {1, 2, 3, 4, 5, 6}
    assert server_faces(b"seed", "", "damage", 6, 50, 150) == whole[50:]


def test_a_nonce_cannot_pass_for_part_of_a_purpose():
    assert server_faces(b"s", "a", "bc", 20, 0, 20) != server_faces(b"s", "ab", "c", 20, 0, 20)
